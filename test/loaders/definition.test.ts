import {expect, test} from "vitest";
import {checkedDefinition} from "../../loaders/definition.js";
import {parseRecord} from "../../src/core/formats/records.js";

const base = {slug: "own", title: "Own", order: 1, claims: [], conclusion: () => ""};
const withJob = (job) => ({experiment: {sweep: [{params: {}, jobs: [{variant: "a", ...job}]}]}});

test.each([
  [{claim: []}, "own.ts: claim: there is no such field."],
  [{experiment: {replicate: 3}}, "experiment.replicate: there is no such field."],
  [withJob({environment: {}}), "experiment.sweep[0].jobs[0].environment: there is no such field."],
  [withJob({env: {BLOCK_H: 32}}), "jobs[0].env.BLOCK_H: expected text"],
  [withJob({settings: {tile: [1, 2]}}), "settings.tile: expected a number, text or a boolean."],
  [{experiment: {repo: {url: ".", branch: "main"}}}, "experiment.repo.branch: there is no such field."],
  [{claims: [{id: "a", says: "", bounds: {}}]}, "claims[0].bounds: there is no such field."],
  [{experiment: {command: {run: "sh bench.sh"}}}, "experiment.command.run must be a list"],
  [{experiment: {command: {run: []}}}, "experiment.command.run must be a list"],
  [{experiment: {replicates: 0}}, "experiment.replicates must be a whole number from 1 to 100."]
])("a faulty definition is refused by file and field: %j", (fault, message) => {
  expect(() => checkedDefinition("own.ts", {...base, ...fault})).toThrow(message);
});

test("an experiment may leave out its lists", () => {
  expect(checkedDefinition("own.ts", {...base, experiment: {}}).experiment).toMatchObject({gate: [], excerpts: []});
});

test.each([
  [{metric: "recall"}, /recall is not one of the workbook's, so it needs a unit/],
  [{metric: "duration", unit: "ms"}, /duration is stored in ns, not ms/]
])("a record's metric must have a known unit: %j", (fields, message) => {
  const record = {type: "measurement", name: "a", variant: "a", params: {}, samples: [1], ...fields};
  expect(() => parseRecord("bench", JSON.stringify(record))).toThrow(message);
});
