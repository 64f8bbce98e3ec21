// The whole `workbook import`: of many files, and of the longest tables that the limits allow.

import {mkdirSync, rmSync, writeFileSync} from "node:fs";
import {join} from "node:path";
import {figure, mediansInTurn, quantity, ratio, timeNode, WORKBOOK} from "./measure.js";

function timeFiles(folder, files) {
  const data = join(folder, "data-imported");
  const taken = timeNode([WORKBOOK, "import", ...files, "--data", data]);
  rmSync(data, {recursive: true});
  return taken;
}

async function manyFilesFigures({folder, rounds}) {
  mkdirSync(join(folder, "many"), {recursive: true});
  const files = Array.from({length: 500}, (_, i) => join(folder, "many", `${i}.csv`));
  for (const [i, file] of files.entries()) writeFileSync(file, `N,a (us)\n1,${i}.5\n`);
  const [few, many] = await mediansInTurn(
    rounds,
    [50, 500].map((count) => () => timeFiles(folder, files.slice(0, count)).seconds)
  );
  return [ratio("500 files against 50", many, few, "s", 10)];
}

const TABLES = {
  "long table, one cell": ["name,variant,metric,value,unit", (i) => `k,v,t,${1 + (i % 9)},us`],
  "long table, a cell a row": ["name,variant,metric,value,unit,n,sample", (i) => `k,v,t,1,us,${i},0`],
  "wide table, a cell a row": ["N,a (us)", (i) => `${i},1.5`]
};

function longTableFigures({folder}) {
  const file = join(folder, "table.csv");
  return Object.entries(TABLES).map(([what, [header, row]]) => {
    writeFileSync(file, `${header}\n${Array.from({length: 4_900_000}, (_, i) => row(i)).join("\n")}\n`);
    const {seconds, megabytes} = timeFiles(folder, [file]);
    return figure(`4.9 million rows, ${what}: peak memory`, megabytes, "MB", {
      atMost: 1000,
      from: `in ${quantity(seconds, "s")}`
    });
  });
}

export const importFigures = async (work) => [...(await manyFilesFigures(work)), ...longTableFigures(work)];
