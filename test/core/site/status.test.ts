import {expect, test} from "vitest";
import {statusOf} from "../../../src/core/site/status.js";
import {runOf} from "../../support/runs.js";

test("two GPUs of one short name each keep a standing of their own", () => {
  const gpus = ["NVIDIA A100-SXM4-40GB", "NVIDIA A100-PCIE-40GB", "NVIDIA H200"];
  const finding = {slug: "toy", claims: [], conclusion: () => ""};
  const {standings} = statusOf(
    finding,
    gpus.map((gpu) => runOf([], {gpu})),
    [],
    {reported: [], sourceHash: null}
  );
  expect(standings.map(({gpu}) => gpu)).toEqual([gpus[0], gpus[1], "H200"]);
});
