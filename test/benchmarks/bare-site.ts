// The reference: Framework with the workbook's libraries and nothing of the workbook. It has search, one data loader,
// a page that draws one chart from Parquet, and a page with a formula, a control and a chart of one `sql` cell.

import {mkdir, rm, symlink, writeFile} from "node:fs/promises";
import {dirname, join} from "node:path";
import {FRAMEWORK, NODE_WITH_TYPESCRIPT} from "../../loaders/site/framework/framework.js";
import {installedDir} from "../../loaders/site/framework/libraries.js";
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
  "src/sql.md": `---
sql:
  times: data/times.parquet
---
# A query
\${tex\`t = \\sqrt{n}\`}
~~~js
const most = view(Inputs.range([1, 20], {value: 20}));
~~~
~~~sql id=medians
SELECT size, median(time) AS time FROM times WHERE size < \${most} GROUP BY ALL ORDER BY size
~~~
~~~js
display(html\`<div class="opening chart">\${Plot.lineY(medians, {x: "size", y: "time", tip: true}).plot()}</div>\`);
~~~`
};

/** Gives the seconds that Framework's build took. It gets its libraries from node_modules, as the workbook does. */
export async function buildBareSite(home, output) {
  const config = {
    ...{root: "src", output, search: true, globalStylesheets: [], preserveExtension: true},
    ...{interpreters: {".ts": NODE_WITH_TYPESCRIPT}, duckdb: {extensions: {json: null, parquet: null}}}
  };
  const libraries = new URL("../../loaders/site/framework/libraries.ts", import.meta.url);
  const configuration = `import {fetchingInstalled} from ${JSON.stringify(libraries)};
globalThis.fetch = fetchingInstalled(process.cwd(), fetch);
export default ${JSON.stringify(config)};`;
  for (const folder of [home, output]) await rm(folder, {recursive: true, force: true});
  for (const [path, text] of Object.entries({...FILES, "observablehq.config.js": configuration})) {
    await mkdir(dirname(join(home, path)), {recursive: true});
    await writeFile(join(home, path), text);
  }
  await symlink(dirname(installedDir("hyparquet")), join(home, "node_modules"), "dir");
  const env = {...process.env, OBSERVABLE_TELEMETRY_DISABLE: "true"};
  return timeNode([...NODE_WITH_TYPESCRIPT.slice(1), FRAMEWORK, "build"], {cwd: home, env}).seconds;
}
