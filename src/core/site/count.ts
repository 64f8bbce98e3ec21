export {formatCount} from "../format.js";
