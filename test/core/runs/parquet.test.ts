import {parquetWriteBuffer} from "hyparquet-writer";
import {expect, test} from "vitest";
import {readTable} from "../../../src/core/runs/parquet.js";
import {number, optional, text} from "../../../src/core/runs/tables.js";

const TABLE = {about: "", columns: {value: number(""), remark: optional(text(""))}};

const read = (...columnData) => readTable("t.parquet", TABLE, new Uint8Array(parquetWriteBuffer({columnData})));

test("an optional column that the file lacks reads as null in every row", async () => {
  expect(await read({name: "value", type: "DOUBLE", nullable: false, data: [1, 2]})).toEqual([
    {value: 1, remark: null},
    {value: 2, remark: null}
  ]);
});

test.each([
  ["of another type", {name: "value", type: "STRING", nullable: false, data: ["1", "2"]}],
  ["null in a later row", {name: "value", type: "DOUBLE", nullable: true, data: [1, null]}],
  ["missing", {name: "other", type: "DOUBLE", nullable: false, data: [1, 2]}]
])("a required column that is %s is refused by name", async (_, column) => {
  await expect(read(column)).rejects.toThrow("t.parquet: the column value is missing or is not of type number.");
});
