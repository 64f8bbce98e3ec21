import {expect, test} from "vitest";
import {settled} from "../support/browser.js";
import {useSite} from "../support/site.js";

const site = useSite();
const chartText = async (page, id) => (await page.locator(`#${id} .chart text`).allTextContents()).join("\n");
const says = (page, selector) => expect.poll(() => page.locator(selector).innerText(), {timeout: 20_000});
const address = (page) => Object.fromEntries(new URL(page.url()).searchParams);

test("the calculator opens on the reported kernel, follows a preset or a typed size, and Back undoes them", async () => {
  const page = await site.open("findings/block-h.html?run=simulated-block-h");
  const [menu, typed] = [page.getByLabel("Kernel", {exact: true}), page.getByLabel("Shared memory in bytes, typed")];
  await says(page, "#occupancy").toMatch(/sm_120.*1 CTA .*limited by shared memory.*2 CTAs, lies at 50,176 bytes/);
  expect(await chartText(page, "calculator")).toContain("registers: room for 2");

  await typed.fill("50176");
  await typed.press("Enter");
  await says(page, "#occupancy").toMatch(/holds 2 CTAs.*limited by registers and shared memory/);
  expect(await menu.inputValue()).toBe("other");

  await menu.selectOption("Ours, BLOCK_H 16, compiled for sm_90");
  await says(page, "#occupancy").toMatch(/sm_90.*2 CTAs \(8 of 64 warps\)/);
  expect(address(page)).toMatchObject({arch: "sm_90", threads: "128", regs: "168", smem: "83296"});
  expect(await typed.inputValue()).toBe("83296");

  await page.goBack();
  await says(page, "#occupancy").toMatch(/sm_120.*holds 2 CTAs/);
  expect(await typed.inputValue()).toBe("50176");
});

test("a kernel that cannot launch is said to, and padding is labelled as padding", async () => {
  const page = await site.open("findings/block-h.html?run=simulated-block-h&threads=1024&smem=200000&batch=48");
  await says(page, "#occupancy").toMatch(/cannot launch, for lack of registers and shared memory/);
  expect(await chartText(page, "speed-up")).toMatch(/1 CTA an SM, by padding\n.*2 CTAs an SM\n/s);
  expect(await page.locator("main").innerText()).toContain("not an sm_120 measurement");
  expect(await chartText(page, "causes")).toMatch(/\+21%.*−17%/s);
});

test("the wave diagram follows its controls, and says whether the recording beside it is of the same grid", async () => {
  const page = await site.open("findings/target-ctas.html?run=simulated-target-ctas&batch=96");
  const drawn = () =>
    page
      .locator("#waves svg")
      .evaluateAll((all) =>
        all.map(
          (svg) =>
            [...svg.querySelectorAll('[data-cta="main"]')].flatMap((path) => path.getAttribute("d").match(/M/g) ?? [])
              .length
        )
      );
  await says(page, "#grid").toMatch(/384 CTAs runs in 2\.91 waves/);
  expect(await drawn()).toEqual([384, 384]);
  await says(page, "#waves figcaption").toContain("this very grid");
  await page
    .locator('#waves [data-cta="main"]')
    .first()
    .hover({position: {x: 5, y: 1}});
  expect(await page.locator("#waves g > title").first().textContent()).toMatch(/^Wave 1: CTA \d+ on SM \d+, from 0/);

  const fetched = page.requested.length;
  await page.getByLabel("GPU", {exact: true}).selectOption("RTX PRO 6000 Blackwell");
  await says(page, "#grid").toMatch(/2\.04 waves\. The last is 4% full, and the overall fill is 68%/);
  await says(page, "#waves figcaption").toContain("was not recorded");
  expect(await chartText(page, "waves")).toMatch(/Modelled: 188 SMs.*Recorded: 132 SMs/s);

  await page.getByRole("slider", {name: "TARGET_CTAS"}).fill("512");
  await settled(page);
  expect(await drawn()).toEqual([576, 576]);
  expect(address(page)).toMatchObject({sms: "188", batch: "96", target: "512"});
  expect(page.requested.length).toBe(fetched);
});

test("the time model is drawn over equal lengths only, and its costs are those of the run", async () => {
  const page = await site.open("findings/target-ctas.html?run=simulated-target-ctas");
  expect(await page.locator("main").innerText()).toContain("a KV tile costs 1.50 µs");
  await says(page, "#sawtooth .legend").toContain("time model");
  await page.getByRole("radio", {name: "ragged"}).last().check();
  await says(page, "#sawtooth .figure-title").toContain("12,288, ragged");
  await says(page, "#sawtooth .legend").not.toContain("time model");
});
