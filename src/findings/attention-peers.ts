import {TENSOR_CORE_SOURCES} from "../core/attention/decode.js";
import {goldenCases, withCopyEngine} from "../core/attention/gate.js";
import {atLeast, atMost, type Claim, fromRounds, type Judgement, single} from "../core/claims/claims.js";
import {byVerdict, measuredVerdict, readingSpan, speedupSpan} from "../core/claims/conclusion.js";
import {counterReading} from "../core/claims/counters.js";
import type {Finding, Job} from "../core/claims/finding.js";
import {formatGpu} from "../core/format.js";
import {cellsOf, cellValue} from "../core/runs/cells.js";
import type {Params} from "../core/runs/params.js";
import type {Run} from "../core/runs/run.js";
import {readBandwidth, speedupOver} from "../core/scoreboard/scoreboard.js";
import {sharesOfTarget} from "../core/scoreboard/standing.js";
import {ATTENTION_SUITE, isTargetGpu, LIBRARIES, TARGET_GPU} from "../core/scoreboard/suites.js";
import {libraryClaims} from "./attention-peers/library-claims.js";
import {NEIGHBOURS} from "./attention-peers/neighbours.js";
import {BASELINE, BASELINE_SHAPES, sweep} from "./attention-peers/sweep.js";

const {ours} = ATTENTION_SUITE;

// The gate reaches each height of tile, with and without a combine. The sweep then checks whatever the tuning chose.
const checked: Job[] = [
  ...[ours, "planner", "wgmma-threads"].map((variant) => ({variant})),
  {variant: BASELINE},
  {variant: BASELINE, settings: {tile_rows: 16, splits: 3}},
  {variant: BASELINE, settings: {tile_rows: 32, splits: 1}}
];

function nsPerByte(run: Run, where: Params): number | undefined {
  const ns = cellValue(run, "duration", {variant: ours, where});
  const bytes = cellValue(run, "unique_bytes", {variant: ours, where});
  return ns && bytes && ns / bytes;
}

const claims: Claim[] = [
  {
    id: "faster-than-triton",
    tests: "result",
    says: "The tensor-core kernel is faster than our tuned Triton baseline at every shape of the suite.",
    quantity: "speed-up of tensor-core over triton",
    unit: "×",
    bound: atLeast(1),
    measured: (run) =>
      BASELINE_SHAPES.map((shape) => fromRounds(shape.name, speedupOver(run, ATTENTION_SUITE, BASELINE, shape)))
  },
  ...libraryClaims,
  {
    id: "meets-h100-targets",
    target: true,
    says: "On an H100, the tensor-core kernel is within the must-reach time at every shape. A run on another GPU says nothing of this.",
    quantity: "time over the H100 target",
    unit: "×",
    bound: atMost(1),
    measured: (run) => (isTargetGpu(run.info.gpu) ? sharesOfTarget(run, ATTENTION_SUITE) : [])
  },
  {
    id: "meets-scaled-targets",
    target: true,
    says: "The tensor-core kernel is within every must-reach time once those H100 times are scaled to this GPU's read bandwidth.",
    quantity: "time over the scaled H100 target",
    unit: "×",
    bound: atMost(1),
    measured(run) {
      const bandwidth = readBandwidth(run);
      return bandwidth ? sharesOfTarget(run, ATTENTION_SUITE, TARGET_GPU.readBandwidth / bandwidth) : [];
    }
  },
  {
    id: "holds-at-nearby-shapes",
    says: "At nearby shapes and in ragged batches, the tensor-core kernel takes at most 1.15× as long for a byte of cache.",
    quantity: "time for a byte, over that at the suite's shape",
    unit: "×",
    bound: atMost(1.15),
    measured: (run) =>
      NEIGHBOURS.map(({label, params, of}) => {
        const [near, listed] = [nsPerByte(run, params), nsPerByte(run, of.params)];
        return single(label, near && listed && near / listed);
      })
  },
  {
    id: "reads-the-cache-once",
    tests: "explanation",
    says: "The tensor-core main kernel reads at most 1.2 times the cache's bytes from DRAM, however many rows share the cache.",
    quantity: "bytes read from DRAM over the cache's bytes",
    unit: "×",
    bound: atMost(1.2),
    measured: (run) =>
      BASELINE_SHAPES.map(({name, params}) => {
        const job = {variant: ours, where: params};
        const [main] = cellsOf(run, "duration", job);
        if (!main) return single(name, undefined);
        return counterReading(
          name,
          run,
          {...job, metric: "dram_bytes", name: main.name},
          {...job, metric: "unique_bytes"}
        );
      })
  }
];

function againstLibraries(judgements: Judgement[]): string | undefined {
  const ids = ["faster-than-libraries", "suite-beats-libraries", "wide-beats-libraries"];
  const [gain, narrow, wide] = ids.map((id) => measuredVerdict(judgements, id));
  if (!gain || !narrow || !wide) return undefined;
  return `On the ${formatGpu(gain.gpu ?? "")}, the tensor-core kernel is ${speedupSpan(gain)} than the fastest library in the run. Its mean speed-up is ${readingSpan(narrow, "×")}, and ${readingSpan(wide, "×")} on the wide suite.`;
}

function againstBaseline(judgements: Judgement[]): string {
  const gain = measuredVerdict(judgements, "faster-than-triton");
  if (!gain) return "This run does not time the tensor-core kernel beside our Triton baseline.";
  const meaning = byVerdict(gain, {
    supported: "so it leads at every shape of the suite",
    refuted: "so the baseline wins at one shape or more",
    inconclusive: "which does not settle whether it leads at every shape"
  });
  return `On the ${formatGpu(gain.gpu ?? "")}, the tensor-core kernel is ${speedupSpan(gain)} than our tuned Triton baseline, ${meaning}.`;
}

export default {
  slug: ATTENTION_SUITE.finding,
  title: "Attention against other kernels",
  order: 6,
  experiment: {
    sources: [...TENSOR_CORE_SOURCES, "peers/triton.cu", "peers/triton_kernels.cpp", "peers/python_libraries.cu"],
    libraries: {variants: LIBRARIES, scripts: ["peers/python_libraries.py", "peers/library_calls.py"]},
    generated: {variant: BASELINE, script: "peers/triton_attention.py"},
    excerpts: ["stacked-rows", "scorer-loop", "triton-loop"],
    gate: withCopyEngine(goldenCases(checked), ["wgmma-tma", "wgmma-pairs"]),
    sweep
  },
  claims,
  conclusion: (judgements) => againstLibraries(judgements) ?? againstBaseline(judgements)
} satisfies Finding;
