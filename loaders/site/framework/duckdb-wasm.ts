// What a page gets as DuckDB-Wasm. Framework's own client, which serves `sql:` front matter, would drop a late error and
// garble decimals, so its queries are answered as the workbook's own are.

import * as duckdb from "@duckdb/duckdb-wasm";
import {type RecordBatch, Table} from "apache-arrow";
import {type Connection, chartAnswer} from "../../../src/core/sql/answer.js";
import {bind} from "../../../src/core/sql/text.js";

export * from "@duckdb/duckdb-wasm";

export class AsyncDuckDB extends duckdb.AsyncDuckDB {
  private forCharts = false;

  /** Framework's client asks for doubles. The engine's own cast to them would round without a word. */
  override open(config: duckdb.DuckDBConfig): Promise<void> {
    this.forCharts = config.query?.castBigIntToDouble === true;
    return super.open(this.forCharts ? {...config, query: {}} : config);
  }

  override async connect(): Promise<duckdb.AsyncDuckDBConnection> {
    const connection = await super.connect();
    if (!this.forCharts) return connection;
    const query = async (text: string) =>
      new Table(await chartAnswer(connection as unknown as Connection<RecordBatch>, text));
    const prepare = async (text: string) => ({
      query: (...values: unknown[]) => query(bind(text, values)),
      send: (...values: unknown[]) => connection.send(bind(text, values)),
      close: async () => {}
    });
    return Object.assign(Object.create(connection), {query, prepare});
  }
}
