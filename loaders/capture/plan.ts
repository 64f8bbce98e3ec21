// From a finding's experiment to the steps that the harness carries out.

import {groups} from "d3-array";
import type {Env, Experiment, GateCase, Job, Shape, TimedJob} from "../../src/core/claims/finding.js";
import {InputError} from "../../src/core/errors.js";
import {listOf} from "../../src/core/format.js";
import {describeParams, encodeParams, type Param, type Params} from "../../src/core/runs/params.js";
import {storable} from "./environment.js";
import {METHOD} from "./method.js";

/** Part of an experiment. With none of these, it is the whole. */
export interface Selection {
  quick?: boolean;
  variants?: string[];
  /** For each parameter, setting or variable of a job's `env`, the values to keep. They are compared as text. */
  where?: Record<string, Param[]>;
}

export interface Step {
  action: "check" | "time" | "launch" | "ceilings" | "compile";
  /** A gate case's name; for the others, what a failure message calls the step. */
  name: string;
  shape?: Params;
  bundle?: string;
  replays?: number;
  /** A library of another revision's kernels, to time in the same rounds. */
  against?: string;
  /** Which inputs a `launch` draws. */
  seed?: number;
  /** What a `compile` is for. */
  archs?: string[];
  jobs?: (Job & {main?: boolean; plain?: boolean; timeline?: boolean})[];
}

/** One of the `count` processes that time a sweep, and its share of the rounds. */
export interface Replicate {
  index: number;
  count: number;
  rounds: number;
}

/** `knobs` are the variables of its `env` that stand among its cells' parameters. */
export type PlannedJob = Job & {knobs?: Env};

const ALONE: Replicate = {index: 0, count: 1, rounds: METHOD.rounds};

export const encodePlan = (steps: Step[], {index, rounds}: Replicate = ALONE): string =>
  JSON.stringify({method: {...METHOD, timer: undefined, rounds}, replicate: index, steps});

/** A task's name in the progress line. Variants that take turns each count from 0, so a lone variant is named. */
export function taskOf(task: string, {index, count}: Replicate = ALONE, steps: Step[] = []): string {
  const variants = new Set(steps.flatMap(({jobs = []}) => jobs.map(({variant}) => variant)));
  const named = variants.size === 1 ? `${[...variants][0]}: ${task}` : task;
  return count > 1 ? `${named} (process ${index + 1} of ${count})` : named;
}

export function scopeOf({quick, variants = [], where = {}}: Selection): "full" | "quick" | "filtered" {
  return variants.length > 0 || Object.keys(where).length > 0 ? "filtered" : quick ? "quick" : "full";
}

export function keepJobs<Part extends {jobs: Job[]}>(
  parts: Part[],
  keep: (job: Part["jobs"][number], part: Part) => boolean
): Part[] {
  return parts
    .map((part) => ({...part, jobs: part.jobs.filter((job) => keep(job, part))}))
    .filter(({jobs}) => jobs.length > 0);
}

const variantsOf = (parts: {jobs: Job[]}[]): Set<string> =>
  new Set(parts.flatMap(({jobs}) => jobs.map(({variant}) => variant)));

/** Jobs that differ only in `env` would share a cell, so the variables in which they differ become parameters. */
function withKnobs(slug: string, experiment: Experiment): Experiment {
  const names = new Map<string, Set<string>>();
  for (const {jobs} of [...experiment.gate, ...experiment.sweep]) {
    for (const [, twins] of groups(jobs, ({variant, settings = {}}) => variant + encodeParams(settings))) {
      const {variant, env: first} = twins[0] as Job;
      const differing = twins
        .flatMap(({env = {}}) => Object.keys(env))
        .filter((name) => twins.some(({env}) => env?.[name] !== first?.[name]));
      const kinds = (shown: typeof storable): number =>
        new Set(twins.map(({env}) => JSON.stringify(differing.map((name) => shown(name, env?.[name] ?? ""))))).size;
      if (kinds(storable) < kinds((_, value) => value))
        throw new InputError(
          `${slug}: jobs of ${variant} differ only in what a run does not store of ${listOf([...new Set(differing)])}. Give each a variant name of its own.`
        );
      names.set(variant, new Set([...(names.get(variant) ?? []), ...differing]));
    }
  }
  const planned = <Each extends Job>(job: Each): Each & PlannedJob => {
    const knobs = [...(names.get(job.variant) ?? [])].map((name) => [name, storable(name, job.env?.[name] ?? "")]);
    return knobs.length > 0 ? {...job, knobs: Object.fromEntries(knobs)} : job;
  };
  const each = <Part extends {jobs: Job[]}>(part: Part): Part => ({...part, jobs: part.jobs.map(planned)});
  return {...experiment, gate: experiment.gate.map(each), sweep: experiment.sweep.map(each)};
}

/** `runs.knobs`. */
export function knobsOf({sweep}: Experiment): string | null {
  const names = sweep.flatMap(({jobs}) => jobs.flatMap(({settings, env}) => Object.keys({...settings, ...env})));
  const own = [...new Set(names)].filter((name) => !sweep.some(({params}) => name in params));
  return own.length > 0 ? JSON.stringify(own) : null;
}

export function requireVariants(slug: string, asked: string[], known: string[]): void {
  const unknown = asked.find((variant) => !known.includes(variant));
  if (unknown !== undefined)
    throw new InputError(`${slug} has no variant named ${unknown}. It has ${known.join(", ")}.`);
}

/** The selected part. However small, it keeps golden cases for each variant that it times. */
export function select(slug: string, whole: Experiment, selection: Selection): Experiment {
  const experiment = withKnobs(slug, whole);
  if (scopeOf(selection) === "full") return experiment;
  const {quick, variants = [], where = {}} = selection;
  const {gate, sweep} = experiment;
  requireVariants(slug, variants, [...variantsOf([...gate, ...sweep])]);

  const wanted = ({variant, settings, env}: Job, {params}: Shape | GateCase): boolean =>
    (variants.length === 0 || variants.includes(variant)) &&
    Object.entries(where).every(([key, values]) =>
      values.map(String).includes(String({...env, ...params, ...settings}[key]))
    );
  const marked = sweep.some((shape) => shape.quick);
  const shapes = keepJobs(sweep, wanted).filter((shape, i) => !quick || (marked ? shape.quick : i === 0));
  const cases = sweep.length > 0 ? [] : keepJobs(gate, wanted).filter((gateCase) => !quick || gateCase.small);
  if (shapes.length + cases.length === 0) throw new InputError(`Nothing in ${slug} fits that selection.`);
  const used = variantsOf([...shapes, ...cases]);
  const small = keepJobs(
    gate,
    (job, gateCase) =>
      Boolean(gateCase.small) && used.has(job.variant) && !cases.some(({name}) => name === gateCase.name)
  );
  const unprofiled = shapes.map((shape) => ({
    ...shape,
    jobs: shape.jobs.map((job) => ({...job, profile: job.profile && !quick}))
  }));
  return {...experiment, gate: [...small, ...cases], sweep: unprofiled, sanitize: experiment.sanitize && !quick};
}

function harnessJob({variant, settings, also = [], timeline}: TimedJob): NonNullable<Step["jobs"]>[number] {
  return {variant, settings, main: also.includes("main"), plain: also.includes("plain"), timeline};
}

export function shapeStep(action: "time" | "launch" | "compile", {params, jobs}: Shape): Step {
  return {action, name: describeParams(params), shape: params, jobs: jobs.map(harnessJob)};
}

export function gateStep({name, params, jobs, replays}: GateCase, bundle?: string): Step {
  return {
    action: "check",
    name,
    shape: params,
    bundle,
    replays,
    jobs: jobs.map(({variant, settings}) => ({variant, settings}))
  };
}
