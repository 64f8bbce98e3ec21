// Measures the workbook against its own targets: npm run bench -- --help

import {mkdir, mkdtemp, rm} from "node:fs/promises";
import {cpus, loadavg, tmpdir} from "node:os";
import {join, resolve} from "node:path";
import {Argument, Command} from "commander";
import {wholeNumber} from "../../loaders/cli/options.js";
import {printTable} from "../../loaders/cli/print.js";
import {loadFindings} from "../../loaders/findings.js";
import {places} from "../../loaders/places.js";
import {buildFigures} from "./build.js";
import {clientFigures} from "./client.js";
import {importFigures} from "./import.js";
import {pageFigures} from "./pages.js";
import {queryFigures} from "./query.js";
import {redrawFigures} from "./redraw.js";
import {traceFigures} from "./trace.js";
import {workspace} from "./workspace.js";

const PARTS = {
  build: buildFigures,
  pages: pageFigures,
  redraw: redrawFigures,
  query: queryFigures,
  trace: traceFigures,
  client: clientFigures,
  import: importFigures
};

const count = wholeNumber(1);

const command = new Command("npm run bench --")
  .description("measure the workbook against its targets, on copies of the stored runs; exits 1 if one is missed")
  .addArgument(new Argument("[part...]", "the parts to run; by default, all").choices(Object.keys(PARTS)))
  .option("--runs <n>", "the smaller number of stored runs; the larger is ten times that", count, 100)
  .option("--small", "leave out the larger number of runs")
  .option("--finding <slug...>", "time only these findings' pages")
  .option("--rounds <n>", "how often each command is timed; pages are timed more often", count, 3)
  .option("--megabytes <n>", "the size of the smaller trace; the larger is ten times that", count, 100)
  .option("--keep <dir>", "work in this folder, and use the runs and sites that it already holds")
  .parse();
const options = command.opts();

const folder = options.keep ? resolve(options.keep) : await mkdtemp(join(tmpdir(), "workbook-bench-"));
await mkdir(folder, {recursive: true});
console.log(`${cpus().length} × ${cpus()[0].model}, Node.js ${process.version}, load ${loadavg()[0].toFixed(1)}`);
try {
  const slugs = (await loadFindings(places(), options.finding)).map(({slug}) => slug);
  const work = workspace(folder, {...options, slugs});
  for (const part of command.args.length > 0 ? command.args : Object.keys(PARTS)) {
    console.log(`\n${part}`);
    const figures = await PARTS[part](work);
    printTable(figures);
    if (figures.some(({result}) => result === "MISSED")) process.exitCode = 1;
  }
} finally {
  if (!options.keep) await rm(folder, {recursive: true, force: true});
}
