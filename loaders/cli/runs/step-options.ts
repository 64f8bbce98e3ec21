// The flags that find a trace's steps, which `import` and `steps` share.

import {Option} from "commander";
import {stepPattern} from "../../../src/core/steps/annotations.js";
import {wholeNumber} from "../options.js";

export const stepOption = (): Option =>
  new Option(
    "--step <regex>",
    "the annotation that spans each step of a trace, or the kernel that begins it"
  ).argParser((source) => stepPattern(source) && source);

export const batchOption = (): Option =>
  new Option("--batch <n>", "the batch size of the steps for which a trace gives none").argParser(wholeNumber(1, 1e9));
