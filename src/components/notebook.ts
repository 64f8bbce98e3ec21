// What a page may import from the components. The guide's reference lists every name.

export {blockLanes} from "./charts/block-lanes.js";
export {variantColour} from "./charts/colours.js";
export {intervalDot, intervalLine, speedupBars} from "./charts/marks.js";
export {namedRows} from "./charts/named-rows.js";
export {logAxis, roofline} from "./charts/roofline.js";
export {claimFigure} from "./claims/claim-figure.js";
export {claimList, correctionList} from "./claims/claims.js";
export {figure, tableFigure} from "./figure/figure.js";
export {compiledSource, measuredSource, modelledSource, reportedSource} from "./figure/sources.js";
export {followEvidence, verdictFor} from "./finding/evidence.js";
export {excerpt} from "./finding/excerpt.js";
export {opening, runChoice} from "./finding/opening.js";
export {runRecord} from "./finding/run-record.js";
export {linked} from "./page/linked.js";
export {presets} from "./page/presets.js";
export {latencyFigure, throughputFigure} from "./serving/figures.js";
export {sql, sqlFor} from "./sql/notebook.js";
