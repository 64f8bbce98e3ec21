// The stored evidence, as SQL reads it.

import {readFile} from "node:fs/promises";
import {join} from "node:path";
import type {Finding} from "../../src/core/claims/finding.js";
import {encodeTable} from "../../src/core/runs/encode.js";
import {type EvidenceTable, type RunInfo, tablesOf} from "../../src/core/runs/run.js";
import {TABLES} from "../../src/core/runs/tables.js";
import {filesOf, reportedRows, type Scope} from "../../src/core/sql/scope.js";
import {REPORTED, SQL_TABLES, type SqlTableName} from "../../src/core/sql/views.js";
import {loadFindings} from "../findings.js";
import type {Log} from "../log.js";
import type {Places} from "../places.js";
import {openBriefRun, readReported, runDir} from "./read.js";

export async function reportedTable(places: Places, findings: Finding[]): Promise<Uint8Array> {
  return encodeTable(REPORTED, await reportedRows({reported: (slug) => readReported(places, slug)}, findings));
}

export function storedScope(places: Places, runs: RunInfo[], log: Log): Scope {
  return {
    runs,
    file: ({run_id}, table) => readFile(join(runDir(places.dataDir, run_id), `${table}.parquet`)),
    open: (info) => openBriefRun(places.dataDir, info, log),
    findings: () => loadFindings(places),
    reported: (slug) => readReported(places, slug)
  };
}

/** For scripts: a table's stored files, or the bytes of one that is worked out. */
export async function tableFiles(
  places: Places,
  infos: RunInfo[],
  name: SqlTableName,
  log: Log
): Promise<string[] | Uint8Array> {
  if (!Object.hasOwn(TABLES, name))
    return (await filesOf(storedScope(places, infos, log), name))[0] ?? encodeTable(SQL_TABLES[name], []);
  const holders = infos.filter((info) => name === "runs" || tablesOf(info).includes(name as EvidenceTable));
  return holders.map(({run_id}) => join(runDir(places.dataDir, run_id), `${name}.parquet`));
}
