// Which tone each box gets.
import { data, shortCount } from "./model.js";
import { copyCount, repeatsAround } from "./parts.js";
import { state } from "./state.js";

const heatSteps = 5;
const units = { parameters: "parameters", macs: "MACs", ms: "ms" };

export const currentTheme = () => data.themes[state.theme];

/**
 * The top step of heat ends at the largest amount, and each lower one at a third of the next. A box counts all its
 * copies.
 * @param {SceneBox[]} boxes
 * @returns {{tones: number[], legend: LegendEntry[]}}
 */
export function colorBoxes(boxes) {
  const { coloring } = state;
  if (coloring === "kind") {
    const tones = boxes.map(({ looks }) => (looks.shape === "frame" ? 0 : looks.tone));
    const used = new Set(data.kinds.map(({ tone }) => tone).filter((tone) => tones.includes(tone)));
    const kindsOf = (/** @type {number} */ tone) => data.kinds.flatMap((kind) => (kind.tone === tone ? kind.text : []));
    return { tones, legend: [...used].map((tone) => ({ tone, text: kindsOf(tone).join(" / ") })) };
  }
  const amounts = boxes.map(({ part, looks }) => {
    if (part < 0 || looks.shape === "frame") return 0;
    const repeats = coloring === "ms" ? [] : repeatsAround(data.parts[part].parent);
    return repeats.reduce((amount, repeat) => amount * copyCount(repeat), data.parts[part][coloring] ?? 0);
  });
  const most = amounts.reduce((a, b) => Math.max(a, b), 0);
  const hottest = currentTheme().tones.length - 1;
  /** @type {Map<number, number>} */
  const largest = new Map();
  const tones = amounts.map((amount, at) => {
    if (!(amount > 0)) return boxes[at].part < 0 ? boxes[at].looks.tone : 0;
    const tone = hottest - Math.min(Math.floor(Math.log(most / amount) / Math.log(3)), heatSteps - 1);
    largest.set(tone, Math.max(largest.get(tone) ?? 0, amount));
    return tone;
  });
  const steps = [...largest].sort(([a], [b]) => a - b);
  const legend = steps.map(([tone, amount]) => ({ tone, text: `up to ${shortCount(amount)} ${units[coloring]}` }));
  return { tones, legend: [{ tone: 0, text: "none or unknown" }, ...legend] };
}
