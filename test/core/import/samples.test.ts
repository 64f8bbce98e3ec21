// Real files from other projects, each with its known answer. They are not ours to copy, so they lie outside.

import {existsSync, readFileSync} from "node:fs";
import {join} from "node:path";
import {sum} from "d3-array";
import {describe, expect, test} from "vitest";
import {fileSource} from "../../../loaders/import/source.js";
import {unpack} from "../../../src/core/formats/text/decode.js";
import {importSource} from "../../../src/core/import/open.js";
import {readImport} from "../../../src/core/import/read.js";
import {stepReport} from "../../../src/core/steps/report.js";
import {PACKAGE_DIR} from "../../support/folders.js";
import {totalsOf, valuesOf} from "../../support/imports.js";

const SAMPLES = join(PACKAGE_DIR, "../shared/samples");
const present = existsSync(join(SAMPLES, "expected.json"));
const listed = (folder) =>
  JSON.parse(readFileSync(join(SAMPLES, folder, "expected.json"), "utf8")).map((entry) => ({
    ...entry,
    file: join(folder, entry.file)
  }));

function expectProfile({details, tables, warnings}, answer) {
  const {kernel_totals, launch_shapes} = tables;
  expect(sum(kernel_totals, (row) => row.launches)).toBe(answer.launches);
  expect(kernel_totals).toHaveLength(answer.kernels);
  expect(sum(kernel_totals, (row) => row.total_duration_ns)).toBe(answer.total_duration_ns ?? 0);
  expect(warnings.length > 0).toBe(answer.warn ?? false);
  if (answer.gpu) expect(details.gpu).toBe(answer.gpu);
  if (answer.rows) expect(launch_shapes).toHaveLength(answer.rows);
  if (answer.registers_per_thread) expect(launch_shapes[0].registers).toBe(answer.registers_per_thread);
  if (!answer.per_kernel) return;
  expect(totalsOf({tables})).toEqual(
    Object.fromEntries(answer.per_kernel.map((row) => [row.kernel, [row.launches, row.total_duration_ns]]))
  );
  expect(Math.min(...launch_shapes.map((row) => row.min_duration_ns))).toBe(answer.min_duration_ns);
  expect(Math.max(...launch_shapes.map((row) => row.max_duration_ns))).toBe(answer.max_duration_ns);
}

/** The listed times were summed in floating-point microseconds, which at these clocks is good to about 10 ns. */
async function expectStep(file, {launches, total_duration_ns, step}) {
  const {details, tables, launches: rows} = await importSource(await fileSource(file), {});
  expect([[...rows()].length, sum(rows(), (row) => row.duration_ns)]).toEqual([launches, total_duration_ns]);
  const {batches, groups, warnings} = stepReport([{info: details, ...tables}]);
  expect([batches, groups[0].group, warnings]).toMatchObject([[{batch: step.batch, steps: 1}], step.largest_group, []]);
  for (const time of ["wall_ns", "busy_ns"]) expect(Math.abs(batches[0][time] - step[time])).toBeLessThanOrEqual(10);
}

function expectPtxas({tables: {measurements}}, kernels) {
  expect(measurements).toHaveLength(5 * kernels.length);
  for (const {kernel, arch, smem_bytes, ...figures} of kernels) {
    const own = measurements.filter(({name, variant}) => name === kernel && variant === arch);
    expect(Object.fromEntries(own.map(({metric, value}) => [metric, value]))).toEqual({
      ...figures,
      static_smem_bytes: smem_bytes
    });
  }
}

describe("the public samples", () => {
  if (!present) test.skip("are not beside this checkout, in ../shared/samples");
  test.each(present ? listed("more") : [])("$file gives its answer", async ({file, expect: answer}) => {
    if (answer.step) return expectStep(join(SAMPLES, file), answer);
    const {tables} = readImport(file, await unpack(file, readFileSync(join(SAMPLES, file))));
    const times = tables.measurements.filter(({unit}) => unit === "ns").map(({value}) => Math.round(value));
    expect(times).toEqual(expect.arrayContaining(answer.sql.match(/\d{6,}/g).map(Number)));
  });
  test.each(present ? [...listed("."), ...listed("own")] : [])(
    "$file gives its answer",
    async ({file, format, expect: answer}) => {
      const content = await unpack(file, readFileSync(join(SAMPLES, file)));
      if (answer.refuse) return expect(() => readImport(file, content)).toThrow("holds no GPU kernel");
      const imported = readImport(file, content, format === "wide-csv" ? {unit: "GB/s"} : {});
      expect(imported.details.format).toBe(format);
      if (format === "ptxas") expectPtxas(imported, answer);
      else if (answer.launches) expectProfile(imported, answer);
      else if (answer.columns) {
        const [x, ...series] = answer.columns;
        const {measurements} = imported.tables;
        expect(measurements).toHaveLength(answer.rows * series.length);
        expect([...new Set(measurements.map(({variant}) => variant))]).toEqual(
          series.map((heading) => heading.split(" (")[0])
        );
        expect(Object.keys(JSON.parse(measurements[0].params))).toEqual([x]);
      } else {
        expect(valuesOf(imported, "output_tokens_per_s")).toEqual([answer.output_tokens_per_s].flat());
        expect(valuesOf(imported, "completed")).toEqual([answer.completed].flat());
        expect(imported.warnings).toEqual([]);
      }
    }
  );
});
