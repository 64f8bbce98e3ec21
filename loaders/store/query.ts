import {createRequire} from "node:module";
import type * as DuckDB from "@duckdb/duckdb-wasm/blocking";
import {InputError, messageOf} from "../../src/core/errors.js";
import type {RunInfo} from "../../src/core/runs/run.js";
import {plainAnswer} from "../../src/core/sql/answer.js";
import type {ArrowTable, SqlResult} from "../../src/core/sql/result.js";
import {type Engine, openSession} from "../../src/core/sql/session.js";
import {PRELUDE, type SqlTableName} from "../../src/core/sql/views.js";
import type {Log} from "../log.js";
import type {Places} from "../places.js";
import {listIntactRuns, openRun} from "./read.js";
import {storedScope} from "./tables.js";

const require = createRequire(import.meta.url);

/** The browser's own engine, in Node. */
export async function startEngine(): Promise<Engine<ArrowTable>> {
  const duckdb: typeof DuckDB & {
    NODE_RUNTIME: DuckDB.DuckDBRuntime;
  } = require("@duckdb/duckdb-wasm/dist/duckdb-node-blocking.cjs");
  const bundle = {mainModule: require.resolve("@duckdb/duckdb-wasm/dist/duckdb-eh.wasm"), mainWorker: ""};
  const engine = await duckdb.createDuckDB({mvp: bundle, eh: bundle}, new duckdb.VoidLogger(), duckdb.NODE_RUNTIME);
  await engine.instantiate(() => {});
  engine.open({});
  engine.connect().query(PRELUDE.join(";"));
  return engine as never;
}

export interface Database {
  engine: DuckDB.DuckDBBindings;
  connection: DuckDB.DuckDBConnection;
}

/** For scripts that run many queries: a connection that has the named tables. */
export async function openDatabase(
  places: Places,
  infos: RunInfo[],
  tables: SqlTableName[],
  log: Log
): Promise<Database> {
  const engine = await startEngine();
  const session = await openSession(engine, storedScope(places, infos, log));
  const naming = tables.map((name) => `SELECT * FROM ${name}`).join(";");
  return session.query(naming, async (connection) => ({engine, connection}) as never);
}

function refuse(error: unknown): never {
  throw error instanceof InputError ? error : new InputError(`The query failed. ${messageOf(error)}`);
}

export async function query(places: Places, sql: string, log: Log): Promise<SqlResult> {
  if (sql.trim() === "") throw new InputError("The query is empty.");
  const attempt = async (infos: RunInfo[]): Promise<SqlResult> =>
    (await openSession(await startEngine(), storedScope(places, infos, log))).query(sql, plainAnswer);
  const infos = await listIntactRuns(places.dataDir, log);
  try {
    return await attempt(infos);
  } catch (error) {
    if (error instanceof InputError) throw error;
    // Damage inside a file shows only when it is read, which is too slow to do for every query.
    const whole: RunInfo[] = [];
    if (!/^(Parser|Binder|Catalog|Conversion|Out of Range) Error/.test(messageOf(error))) {
      for (const info of infos) if (await openRun(places.dataDir, info, log)) whole.push(info);
      if (whole.length < infos.length) return attempt(whole).catch(refuse);
    }
    return refuse(error);
  }
}
