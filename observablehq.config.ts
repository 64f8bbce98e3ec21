import {homeOf, places} from "./loaders/places.js";
import {siteConfig} from "./loaders/site/framework/config.js";
import {fetchingInstalled} from "./loaders/site/framework/libraries.js";

// `workbook build` and `workbook preview` stage the site in a temporary root, then start Framework on it.
const {WORKBOOK_STAGE: root, WORKBOOK_OUT: output} = process.env;
if (!root) throw new Error("Start Framework through the workbook: npm run build, or npm run dev.");

globalThis.fetch = fetchingInstalled(homeOf(places()), fetch);

export default await siteConfig({root, output});
