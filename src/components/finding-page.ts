// What every finding's page imports.

export {claimFigure} from "./claim-figure.js";
export {claimList, correctionList} from "./claims.js";
export {choice, slider} from "./controls.js";
export {followEvidence} from "./evidence.js";
export {excerpt} from "./excerpt.js";
export {redraw} from "./figure-box.js";
export {firstScreen} from "./first-screen.js";
export {opening} from "./opening.js";
export {runRecord} from "./run-record.js";
