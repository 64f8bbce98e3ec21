import {initWorkbook} from "../../loaders/scaffold/workbook.js";
import {placesIn, testFolder} from "./folders.js";

/** What `init --no-examples` makes. */
export async function newWorkbook(home = testFolder()) {
  const places = placesIn(home);
  await initWorkbook(home, places.packageDir, {examples: false});
  return {home, places};
}
