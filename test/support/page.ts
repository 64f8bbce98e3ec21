// Reading and steering an open page.

import {expect} from "vitest";

/** An assertion on an element's text that waits for the page to follow a control. */
export const says = (page, selector, timeout = 20_000) =>
  expect.poll(() => page.locator(selector).innerText(), {timeout});

export const chartLabels = (page, id) => page.locator(`#${id} .chart text`).allTextContents();

/** Changes the query as Back or Forward would, with no reload. */
export const goTo = (page, query) =>
  page.evaluate(`history.pushState(null, "", ${JSON.stringify(query)}), dispatchEvent(new Event("popstate"))`);
