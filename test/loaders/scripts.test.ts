// Functions of release 0.1 that a team's script or data loader may call, though no command does.

import {expect, onTestFinished, test, vi} from "vitest";
import {ensureFresh} from "../../loaders/capture/fresh.js";
import {loadFindings} from "../../loaders/findings.js";
import {encodeBundle} from "../../loaders/site/bundle.js";
import {openDatabase} from "../../loaders/store/query.js";
import {runDir} from "../../loaders/store/read.js";
import {tableFiles} from "../../loaders/store/tables.js";
import {writeRun} from "../../loaders/store/write.js";
import {readParquet} from "../../src/core/runs/parquet.js";
import {readBundle} from "../../src/core/site/bundle.js";
import {runOf} from "../support/runs.js";
import {QUIET} from "../support/site.js";
import {toyWorkbook} from "../support/toy-workbook.js";

async function stored() {
  const {places} = toyWorkbook();
  const run = runOf([{variant: "old", params: {tokens: 8}, samples: [300, 200, 400]}]);
  await writeRun(places.dataDir, run);
  return {places, infos: [run.info], id: run.info.run_id};
}

test("openDatabase gives a connection that has the named tables", async () => {
  const {places, infos} = await stored();
  const {connection} = await openDatabase(places, infos, ["runs", "measurements"], QUIET);
  const rows = connection.query("SELECT sum(value) AS total FROM measurements JOIN runs USING (run_id)").toArray();
  expect(rows.map(({total}) => total)).toEqual([900]);
});

test("tableFiles gives a stored table's paths, and a derived one's bytes", async () => {
  const {places, infos, id} = await stored();
  const files = (name) => tableFiles(places, infos, name, QUIET);
  expect(await files("measurements")).toEqual([`${runDir(places.dataDir, id)}/measurements.parquet`]);
  expect(await readParquet("timings", await files("timings"))).toMatchObject([{variant: "old", estimate: 300}]);
  expect(await readParquet("scoreboard", await files("scoreboard"))).toEqual([]);
});

test("encodeBundle holds the default run", async () => {
  const {places, infos, id} = await stored();
  const bytes = await encodeBundle(places.dataDir, {runs: infos, imported: [], reported: [], sourceHash: null});
  const {defaultRun} = await readBundle("bundle", bytes);
  expect([defaultRun.info.run_id, defaultRun.measurements.map(({value}) => value)]).toEqual([id, [300, 200, 400]]);
});

test("ensureFresh captures nothing outside a build", async () => {
  const {places, env, calls} = toyWorkbook();
  for (const [name, value] of Object.entries({...env, WORKBOOK_CAPTURE: ""})) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  await ensureFresh(places, await loadFindings(places), QUIET);
  expect(calls()).toEqual([""]);
});
