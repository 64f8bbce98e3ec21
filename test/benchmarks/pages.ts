// What a finding's page loads, and how soon it shows its first chart.

import {join} from "node:path";
import {DESKTOP, gzippedBytes, visit} from "../support/browser.js";
import {SLUGS, withBrowser} from "./browser.js";
import {figure, mediansInTurn, ratio} from "./measure.js";

/** A frame's callbacks run before it is painted, and a message sent from one arrives after. */
const WATCH_FIRST_CHART = `window.firstChart = new Promise((done) => {
  const {port1, port2} = new MessageChannel();
  port1.onmessage = () => done(performance.now());
  const isDrawn = () => document.querySelector(".opening") && document.querySelector(".chart")?.querySelector("svg");
  const look = () => (isDrawn() ? port2.postMessage(0) : requestAnimationFrame(look));
  look();
})`;

/** Seconds from the start of navigation, with an empty cache, until the opening and its chart have been painted. */
async function firstChart(browser, url) {
  const page = await browser.newPage({viewport: DESKTOP});
  await page.addInitScript(WATCH_FIRST_CHART);
  await page.goto(url);
  const ms = await page.evaluate("firstChart");
  await page.close();
  return ms / 1000;
}

export async function pageFigures({folder, sizes, rounds, site}) {
  const [few, many] = sizes;
  const [bare, sites] = [await site("bare"), []];
  for (const count of sizes) sites.push(await site(count));

  return withBrowser(folder, async (browser, url) => {
    const figures = [];
    for (const slug of SLUGS) {
      const path = `findings/${slug}.html`;
      const loads = [];
      for (const name of sites) {
        const {page, requests, problems} = await visit(browser, url + name, path);
        await page.context().close();
        if (problems.length > 0) throw new Error(`${path}: ${problems.join("\n")}`);
        loads.push({requests, kilobytes: gzippedBytes(requests, url + name, join(folder, name)) / 1000});
      }
      const [small, large] = loads.map(({kilobytes}) => kilobytes);
      const duckdb = loads.flatMap(({requests}) => requests).filter((request) => /duckdb/.test(request));
      const [reference, ...times] = await mediansInTurn(
        3 * rounds,
        [bare, ...sites.map((name) => name + path)].map((address) => () => firstChart(browser, url + address))
      );
      figures.push(
        figure(`${slug}: gzipped`, small, "KB", {atMost: 700, from: `${loads[0].requests.length} requests`}),
        ...(many ? [ratio(`${slug}: gzipped, ${many} runs against ${few}`, large, small, "KB", 1.2)] : []),
        figure(`${slug}: requests for DuckDB`, duckdb.length, "", {atMost: 0}),
        ...times.map((time, i) =>
          ratio(`${slug}: first chart, ${sizes[i]} runs, against bare`, time, reference, "s", 2)
        )
      );
    }
    return figures;
  });
}
