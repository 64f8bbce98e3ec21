#!/usr/bin/env node
// Stands in for the harness, with made-up times. $FAKE_BENCH makes it misbehave at the shape whose size is 2.

const {appendFileSync, readFileSync, writeSync} = require("node:fs");
const {FAKE_BENCH: mode, FAKE_LOG: log, FAKE_FAST_NS: fast = "1000"} = process.env;
const print = (type, fields) => writeSync(1, `${JSON.stringify({type, ...fields})}\n`);
const [command, plan] = process.argv.slice(2);
const {method, replicate, steps} = plan ? JSON.parse(readFileSync(plan, "utf8")) : {};

function check(step, {variant, settings}, stage, passed) {
  const params = {...step.shape, ...settings};
  const verdict = {planted: false, error: passed ? 0.001 : null, tolerance: 0.01, passed};
  print("check", {
    stage,
    case_name: stage === "gate" ? step.name : "",
    reference: "naive",
    variant,
    params,
    sample: 0,
    ...verdict
  });
  if (!passed) process.exitCode = 1;
  return passed;
}

function time(step, job) {
  const {variant, settings} = job;
  if (!check(step, job, "sweep", !(mode === "wrong-in-sweep" && variant === "fast" && step.shape.size === 2))) return;
  const measure = (metric, ns) => {
    const samples = Array.from(
      {length: method.rounds},
      (_, round) => ns * step.shape.size + replicate * method.rounds + round
    );
    print("measurement", {name: `toy_${variant}`, variant, params: {...step.shape, ...settings}, metric, samples});
  };
  measure("duration", variant === "fast" ? Number(fast) : 2000);
  if (step.against) measure("against_duration", 3000);
}

if (command === "describe") {
  for (const variant of ["slow", "fast", "combine"]) {
    const launch = {threads: 128, dynamic_smem_bytes: 0, min_arch: 80, max_arch: 999};
    print("kernel", {name: `toy_${variant}`, variant, main: variant !== "combine", ...launch});
  }
} else {
  appendFileSync(log, `bench ${process.pid} on ${process.env.CUDA_VISIBLE_DEVICES}\n`);
  print("device", {
    gpu: process.env.FAKE_DEVICE ?? "Test GPU",
    arch: "sm_90",
    sms: 10,
    l2_bytes: 1024,
    ctas_per_sm: {toy_fast: 12}
  });
  for (const [index, step] of steps.entries()) {
    print("step", {index});
    if (step.action === "time" && step.shape.size === 2) {
      if (mode === "crash") process.kill(process.pid, "SIGSEGV");
      if (mode === "garbage") print("measurement", {metric: "duration"});
      if (mode === "out-of-memory") {
        writeSync(2, "out of memory in cudaMalloc\n");
        process.exit(3);
      }
      if (mode === "hang") {
        appendFileSync(log, `stalled ${process.pid}\n`);
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60_000);
      }
    }
    for (const job of step.jobs ?? []) {
      const {variant, settings} = job;
      if (step.action === "check") check(step, job, "gate", !(mode === "wrong-in-gate" && variant === "fast"));
      if (step.action === "time") time(step, job);
      if (step.action === "launch")
        print("launched", {variant, params: {...step.shape, ...settings}, kernels: [`toy_${variant}`, "toy_combine"]});
    }
  }
}
