/** @import { Backend } from "../backend.js" */
/** @import { Settings } from "../settings.js" */
/** @import { Mode, ModeContext } from "./mode.js" */
import { MapMode } from "./map.js";
import { PracticeMode } from "./practice/practice.js";
import { SearchMode } from "./search.js";
import { ShadowMode } from "./shadow.js";

/** @type {Record<string, new (context: ModeContext, saved: object) => Mode>} By name, in the order of their tabs. */
export const MODES = { search: SearchMode, shadow: ShadowMode, practice: PracticeMode, map: MapMode };

/** @type {(settings: Settings, backend: Backend) => string} */
export const defaultMode = ({ portrait }, { setsPortraits }) => (portrait || setsPortraits ? "practice" : "search");
