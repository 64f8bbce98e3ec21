// How soon a finding's page follows each of its controls.

import {greatest, median} from "d3-array";
import {settled, visit} from "../support/browser.js";
import {SLUGS, withBrowser} from "./browser.js";
import {figure} from "./measure.js";

const TWO_FRAMES_MS = 2000 / 60;

/**
 * Moves a control one step. Resolves to the milliseconds until the last change that shows in the
 * window has been laid out and the browser is free again, or to null if nothing in the window changed.
 */
const MOVE = `(control, step) => new Promise((done) => {
  let [start, end, quiet] = [];
  const changed = [];
  const shows = (node) => {
    const {top, bottom} = node.getBoundingClientRect();
    return !control.contains(node) && bottom > 0 && top < innerHeight;
  };
  const {port1, port2} = new MessageChannel();
  const finish = () => (observer.disconnect(), done(end === undefined ? null : end - start));
  port1.onmessage = () => {
    if (changed.splice(0).some(shows)) end = performance.now();
    clearTimeout(quiet);
    quiet = setTimeout(finish, 250);
  };
  const observer = new MutationObserver((records) => {
    for (const {target} of records) changed.push(target instanceof Element ? target : (target.parentElement ?? control));
    port2.postMessage(0);
  });
  observer.observe(document.querySelector("main"), {childList: true, attributes: true, characterData: true, subtree: true});
  setTimeout(() => {
    const radios = [...control.querySelectorAll("[type=radio]")];
    const field = radios[(radios.findIndex(({checked}) => checked) + 1) % radios.length] ?? control.querySelector("[type=range], select");
    start = performance.now();
    if (field.type === "radio") field.checked = true;
    else if (field.type === "range") field.stepUp((field.value === field.max || (step % 2 && field.value !== field.min)) ? -1 : 1);
    else field.selectedIndex = (field.selectedIndex + 1) % field.length;
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, {bubbles: true}));
    port2.postMessage(0);
  });
})`;

/** Each control's median time, with the control at the top of the window and what it drives below it. */
async function redrawTimes(page, moves) {
  const controls = page.locator("main .control:has(input, select)");
  const times = [];
  for (let i = 0; i < (await controls.count()); i++) {
    const name = await controls.nth(i).locator("[type=range], [type=radio], select").first().getAttribute("name");
    await controls.nth(i).evaluate((control) => control.scrollIntoView());
    await settled(page);
    const samples = [];
    for (let step = 0; step < moves; step++) {
      samples.push(
        await page.evaluate(`(${MOVE})(document.querySelectorAll("main .control:has(input, select)")[${i}], ${step})`)
      );
    }
    if (samples.every((ms) => ms === null)) throw new Error(`${page.url()}: ${name} changed nothing in the window.`);
    times.push({name, ms: median(samples)});
  }
  return times;
}

export async function redrawFigures({folder, sizes, rounds, site}) {
  const name = await site(sizes.at(-1));
  return withBrowser(folder, async (browser, url) => {
    const figures = [];
    for (const slug of SLUGS) {
      const {page, requests} = await visit(browser, url + name, `findings/${slug}.html`);
      const loaded = requests.length;
      const times = await redrawTimes(page, 2 * rounds - 1);
      await page.context().close();
      if (times.length === 0) continue;
      const from = times.map((time) => `${time.name} ${Math.round(time.ms)}`).join(", ");
      figures.push(
        figure(`${slug}: slowest control`, greatest(times, ({ms}) => ms).ms, "ms", {atMost: TWO_FRAMES_MS, from}),
        figure(`${slug}: requests`, requests.length - loaded, "", {atMost: 0})
      );
    }
    return figures;
  });
}
