// The reference: Framework with the workbook's libraries and nothing of the workbook. It has search, one data loader,
// a page that draws one chart from Parquet, and a page that runs one query.

import {mkdir, rm, symlink, writeFile} from "node:fs/promises";
import {dirname, join} from "node:path";
import {NODE_WITH_TYPESCRIPT} from "../../loaders/site/config.js";
import {installedDir, modulesDir, seedLibraries} from "../../loaders/site/libraries.js";
import {timeNode} from "./measure.js";

const FILES = {
  "package.json": '{"type": "module"}',
  "src/data/times.parquet.ts": `import {parquetWriteBuffer} from "hyparquet-writer";
const size = Array.from({length: 200}, (_, i) => i % 20);
const columnData = [{name: "size", type: "DOUBLE", data: size}, {name: "time", type: "DOUBLE", data: size.map(Math.sqrt)}];
process.stdout.write(new Uint8Array(parquetWriteBuffer({columnData})));`,
  "src/index.md": `# A chart
~~~js
import {parquetReadObjects} from "hyparquet";
const rows = await parquetReadObjects({file: await FileAttachment("data/times.parquet").arrayBuffer()});
const medians = aq.from(rows).groupby("size").rollup({time: aq.op.median("time")}).objects();
display(html\`<div class="opening chart">\${Plot.lineY(medians, {x: "size", y: "time", tip: true}).plot()}</div>\`);
~~~`,
  "src/sql.md": `# A query
~~~js
const database = await DuckDBClient.of({times: FileAttachment("data/times.parquet")});
display(Inputs.table(await database.query("SELECT * FROM times")));
~~~`
};

/** Gives the seconds that Framework's build took. The libraries are bundled already, as they are for the workbook. */
export async function buildBareSite(home, output) {
  const config = {
    ...{root: "src", output, search: true, globalStylesheets: [], preserveExtension: true},
    ...{interpreters: {".ts": NODE_WITH_TYPESCRIPT}, duckdb: {extensions: {json: null, parquet: null}}}
  };
  const files = {...FILES, "observablehq.config.js": `export default ${JSON.stringify(config)};`};
  for (const folder of [home, output]) await rm(folder, {recursive: true, force: true});
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(home, path)), {recursive: true});
    await writeFile(join(home, path), text);
  }
  await symlink(modulesDir(), join(home, "node_modules"), "dir");
  await seedLibraries(join(home, "src"));
  const framework = join(installedDir("@observablehq/framework"), "dist/bin/observable.js");
  return timeNode([framework, "build"], {cwd: home, env: {...process.env, OBSERVABLE_TELEMETRY_DISABLE: "true"}})
    .seconds;
}
