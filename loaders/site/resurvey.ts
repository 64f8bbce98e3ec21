// Surveys the runs again for a preview. It is a process of its own, so that it loads the definitions as they are now.

import {ExpectedError} from "../../src/core/errors.js";
import {loadFindings} from "../findings.js";
import {streamLog} from "../log.js";
import {places} from "../places.js";
import {surveyRuns, writeFindings, writeSurvey} from "./survey.js";

const log = streamLog();
try {
  const [root, findings] = [process.argv[2] as string, await loadFindings(places())];
  await writeFindings(root, findings);
  await writeSurvey(root, await surveyRuns(places(), findings, log));
} catch (error) {
  if (!(error instanceof ExpectedError)) throw error;
  log.warn(error.message);
}
