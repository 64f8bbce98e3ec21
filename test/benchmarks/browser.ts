// Chromium on the benchmark's sites.

import {loadFindings} from "../../loaders/findings.js";
import {places} from "../../loaders/places.js";
import {serveSite} from "../../loaders/site/serve.js";
import {launchChromium} from "../support/browser.js";

export const SLUGS = (await loadFindings(places())).map(({slug}) => slug);

/** Serves the folder on loopback while `use(browser, url)` runs. */
export async function withBrowser(folder, use) {
  const [server, browser] = await Promise.all([serveSite(folder, {port: 0}, {say() {}}), launchChromium()]);
  try {
    return await use(browser, server.url);
  } finally {
    await Promise.all([browser.close(), server.close()]);
  }
}
