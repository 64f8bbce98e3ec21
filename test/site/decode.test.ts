import {expect, test} from "vitest";
import {workbook} from "../support/command.js";
import {chartLabels, says} from "../support/page.js";
import {useSite} from "../support/site.js";

const site = useSite();
const chartText = async (page, id) => (await chartLabels(page, id)).join("\n");

const address = (page) => Object.fromEntries(new URL(page.url()).searchParams);

test("the occupancy calculator opens on the team's kernel, follows a preset or a typed size, and Back undoes them", async () => {
  const page = await site.open("findings/block-h.html?run=simulated-block-h&batch=48");
  const menu = page.getByLabel("Kernel", {exact: true});
  const typed = page.locator('[data-linked="smem"] [type=number]');
  await says(page, "#occupancy").toMatch(/sm_120.*1 block .*limited by shared memory.*2 blocks.* 50,176 bytes/);
  expect(await chartText(page, "calculator")).toContain("registers: room for 2");
  expect(await chartText(page, "speed-up")).toMatch(/1 block per SM \(padded\)\n.*2 blocks per SM\n/s);
  expect(await chartText(page, "causes")).toMatch(/\+21%.*−17%/s);

  await typed.fill("50176");
  await typed.blur();
  await says(page, "#occupancy").toMatch(/holds 2 blocks.*limited by registers and shared memory/);
  expect(await menu.locator(":checked").textContent()).toBe("Other");

  await menu.selectOption({label: "Our block-h-16 for sm_90"});
  await says(page, "#occupancy").toMatch(/sm_90.*2 blocks \(8 of 64 warps\)/);
  expect(address(page)).toMatchObject({arch: "sm_90", threads: "128", regs: "168", smem: "83296"});

  await page.goBack();
  await says(page, "#occupancy").toMatch(/sm_120.*holds 2 blocks/);
  await typed.fill("200000");
  await says(page, "#occupancy").toMatch(/cannot launch, for lack of shared memory/);
});

test("the wave calculator draws its grid, and answers as the command that it prints does", async () => {
  const page = await site.open("findings/target-ctas.html?run=simulated-target-ctas&batch=1");
  async function expectGrid(blocks, fill) {
    await says(page, "#grid").toMatch(new RegExp(`${blocks} blocks.*overall fill is ${fill}`));
    const [line] = (await page.locator("#commands").innerText()).split("\n");
    expect((await workbook(line.split(" ").slice(2))).stdout.trim()).toBe(await page.locator("#grid").innerText());
    expect(await page.locator("#waves .blocks rect").count()).toBe(blocks);
  }
  await expectGrid(256, "97%"); // 256 / 264
  await page.locator('[data-linked="cap"]').getByLabel("96").check();
  await page.getByLabel("GPU", {exact: true}).selectOption({label: "RTX PRO 6000"});
  await expectGrid(192, "51%"); // 192 / 376

  expect(await page.locator("#costs").textContent()).toMatch(/One KV tile1\.50 µs/);
  await says(page, "#sawtooth .legend").toContain("time model");
  await page.getByRole("radio", {name: "ragged"}).check();
  await says(page, "#sawtooth .legend").not.toContain("time model");
});

test("a strided scalar load uses one value of each sector, and the speed-up follows the chosen run", async () => {
  const page = await site.open("findings/vectorized-loads.html?run=gain-1");
  await says(page, "#chosen").toMatch(/NSPLIT 64.* 1\.50/);
  expect(await chartText(page, "warp-load")).toContain("uses 64 of the 64 bytes");
  await page.getByRole("radio", {name: "strided"}).check();
  await expect.poll(() => chartText(page, "warp-load")).toContain("uses 64 of the 1,024 bytes");
  await page.getByLabel("NSPLIT", {exact: true}).selectOption({label: "8"});
  await says(page, "#chosen").toContain("does not time both widths");
});
