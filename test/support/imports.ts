// Other tools' files for the tests of the importer. The fixtures are real output; the rest is made up.

import {createHash} from "node:crypto";
import {readFileSync} from "node:fs";
import {fileURLToPath} from "node:url";
import {gunzipSync} from "node:zlib";
import {readImport} from "../../src/core/import/read.js";
import {runOf, withId} from "./runs.js";

export const fixturePath = (name) => fileURLToPath(new URL(`../fixtures/import/${name}`, import.meta.url));

export function fixture(name) {
  const bytes = readFileSync(fixturePath(name));
  return (name.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString();
}

export const read = (content, options) => readImport("file", Buffer.from(content), options);

/** The run that a file's import would store. */
export function importedRun(run_id, content, rest = {}) {
  const {details, tables} = read(content);
  const source_hash = createHash("sha256").update(content).digest("hex");
  const run = runOf(
    [],
    {
      kind: "imported",
      experiment: "imported",
      created_at: "2000-01-01T00:00:00.000Z",
      source_hash,
      ...details,
      ...rest
    },
    tables
  );
  return withId(run, run_id);
}

export const valuesOf = ({tables}, metric) =>
  tables.measurements.filter((row) => row.metric === metric).map(({value}) => value);

/** Each kernel's launches and total time. */
export const totalsOf = ({tables}) =>
  Object.fromEntries(tables.kernel_totals.map((row) => [row.name, [row.launches, row.total_duration_ns]]));

/** Each cell of a metric, as its parameters and its number of samples. */
export const cellsOf = ({tables}, metric) =>
  tables.summaries.filter((row) => row.metric === metric).map(({params, samples}) => [JSON.parse(params), samples]);

export const csvOf = (rows, delimiter = ",") =>
  rows.map((cells) => `${cells.map((cell) => `"${String(cell).replaceAll('"', '""')}"`).join(delimiter)}\n`).join("");

export const kernelEvent = (name, ts, dur, args = {}) => ({
  ph: "X",
  cat: "kernel",
  name,
  ts,
  dur,
  args: {device: 0, ...args}
});

export const traceOf = (traceEvents, rest = {}) => JSON.stringify({...rest, traceEvents});

export const HOPPER = {deviceProperties: [{id: 0, name: "Test GPU", computeMajor: 9, computeMinor: 0, numSms: 132}]};

/** SGLang's results for a sweep: pairs of a concurrency and a throughput. */
export function sweepOf(points, rest = {}) {
  const line = ([max_concurrency, output_throughput]) =>
    JSON.stringify({
      ...{backend: "sglang", dataset_name: "random", request_rate: "RATE", max_concurrency, output_throughput},
      ...{
        random_input_len: 1024,
        random_output_len: 256,
        total_output_tokens_retokenized: 1,
        completed: 8 * max_concurrency
      },
      ...{median_ttft_ms: 40 + 3 * max_concurrency, p99_ttft_ms: 60 + 9 * max_concurrency},
      ...{median_itl_ms: (1000 * max_concurrency) / output_throughput, ...rest}
    }).replace('"RATE"', "Infinity");
  return points.map((point) => `${line(point)}\n`).join("");
}

export const NSYS_SUMMARY = `Time (%),Total Time (ns),Instances,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev (ns),Name
75.0,3000,2,1500.0,1500.0,1000,2000,707.1,"gemm(float *, int)"
25.0,1000,4,250.0,240.5,200,310,45.5,fill(int)
`;

export const NSYS_TRACE = `Start (ns),Duration (ns),CorrId,GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Reg/Trd,StcSMem (MB),DymSMem (MB),Bytes (MB),Throughput (MB/s),SrcMemKd,DstMemKd,Device,Ctx,GreenCtx,Strm,Name
1000,700,1,,,,,,,,,,4.194,6337.593,Pinned,Device,NVIDIA H200 (0),1,,7,[CUDA memcpy Host-to-Device]
2000,1500,2,133,2,1,256,1,1,128,0.000,0.049,,,,,NVIDIA H200 (0),1,,7,"gemm(float *, int)"
4000,300,3,,,,,,,,,,0.001,3.333,Device,,NVIDIA H200 (0),1,,7,[CUDA memset]
5000,250,4,8,1,1,128,1,1,16,0.000,0.000,,,,,NVIDIA H200 (0),1,,7,fill(int)
`;

export const LONG_TABLE = `name,variant,metric,value,unit,batch,sample
gemm,base,duration,12.5,us,8,0
gemm,base,duration,12.75,us,8,1
gemm,fused,duration,0.0101,ms,8,0
gemm,fused,bandwidth,2100.5,GB/s,16,0
`;

export const WIDE_TABLE = `N,Triton (GB/s),Torch (GB/s)
1024.000000,261.500000,240.250000
2048.000000,410.125000,300.750000
4096.000000,520.375000,350.500000
`;

/** One file of every format. */
export const EVERY_FORMAT = {
  "ncu-details": fixture("ncu-details.csv.gz"),
  "ncu-raw": fixture("ncu-raw.csv.gz"),
  "ncu-summary": fixture("ncu-summary.csv.gz"),
  "nsys-kernel-summary": NSYS_SUMMARY,
  "nsys-gpu-trace": NSYS_TRACE,
  "torch-trace": fixture("torch-trace.json.gz"),
  vllm: '{"model_id": "m", "num_prompts": 8, "completed": 8, "request_rate": "inf", "max_concurrency": 4, "output_throughput": 512.5, "median_ttft_ms": 20.25}\n',
  sglang: sweepOf([
    [1, 100],
    [8, 640],
    [64, 2900]
  ]),
  "sglang-one-batch": fixture("one-batch.jsonl"),
  "genai-bench": fixture("genai-bench.json"),
  cutlass: fixture("cutlass-profiler.csv"),
  nvbench: fixture("nvbench.json"),
  "google-benchmark": fixture("google-benchmark.json"),
  ptxas: fixture("ptxas.log"),
  "long-csv": LONG_TABLE,
  "wide-csv": WIDE_TABLE
};
