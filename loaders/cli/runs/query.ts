import {Command} from "commander";
import {keepingNonFinite} from "../../../src/core/sql/result.js";
import {streamLog} from "../../log.js";
import {places} from "../../places.js";
import {type DataOptions, dataOption, jsonOption} from "../options.js";
import {printJson, printTable} from "../print.js";

export const query = new Command("query")
  .description("run SQL over the stored runs; SHOW TABLES lists the tables")
  .argument("<sql>", "a DuckDB query")
  .addOption(dataOption())
  .addOption(jsonOption())
  .action(async (sql: string, options: DataOptions) => {
    const {rows} = await (await import("../../store/query.js")).query(places(options), sql, streamLog());
    // JSON has no NaN or infinity, and would print null.
    const exact = JSON.parse(JSON.stringify(rows, keepingNonFinite));
    (options.json ? printJson : printTable)(exact);
  });
