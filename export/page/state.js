// All that the reader has chosen.
import { data } from "./model.js";

/** What the reader chose before a served page reloaded. A browser may refuse its storage. */
function keptLooks() {
  try {
    /** @type {{theme?: ThemeName, coloring?: Coloring}} */
    const looks = JSON.parse((data.version && sessionStorage.getItem("looks")) || "{}");
    return looks.coloring === "ms" && !data.nodes.ms ? { theme: looks.theme } : looks;
  } catch {
    return {};
  }
}

export const state = {
  /** The parts that are open. */
  open: new Set(data.sheets[0].open),
  /** For a repeat, the copy that its boxes stand for. @type {Map<number, number>} */
  copies: new Map(),
  /** @type {Choice | null} */
  choice: null,
  coloring: data.coloring,
  /** @type {ThemeName} */
  theme: data.theme || (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"),
  ...keptLooks(),
};

export function keepLooks() {
  try {
    sessionStorage.setItem("looks", JSON.stringify({ theme: state.theme, coloring: state.coloring }));
  } catch {
    // The next page then starts as its flags say.
  }
}

/** The parts of the page ask for changes through these, and main.js carries them out. */
export const actions = {
  /** Selects something, and opens the blocks around it. @type {(choice: Choice | null) => void} */
  goTo: () => {},
  /** @type {(part: number) => void} */
  toggle: () => {},
  /** @type {(repeat: number, copy: number) => void} */
  pickCopy: () => {},
};
