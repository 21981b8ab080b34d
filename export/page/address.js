// The selection in the address: #node=NAME, #tensor=NAME or #block=N. Where a name is missing or taken twice, an id
// stands in for it: #node-id=N, #tensor-id=N.
import { data, nodeNames, valueNames } from "./model.js";
import { copyCount, copyOf, repeatsAround } from "./parts.js";

/**
 * @param {string} key
 * @param {string[]} names
 * @param {number} id
 */
function namedEntry(key, names, id) {
  const isUnique = names[id] !== "" && names.indexOf(names[id]) === id;
  return isUnique ? `${key}=${encodeURIComponent(names[id]).replaceAll("%2F", "/")}` : `${key}-id=${id}`;
}

/** @param {Choice | null} choice */
export function addressOf(choice) {
  if (!choice) return "#";
  if (choice.kind === "block") {
    const copies = repeatsAround(choice.part).map(copyOf);
    return `#block=${choice.part}${copies.some(Boolean) ? `&copy=${copies.join(",")}` : ""}`;
  }
  const entries =
    choice.kind === "node"
      ? [namedEntry("node", nodeNames(), choice.node)]
      : choice.values.map((value) => namedEntry("tensor", valueNames(), value));
  const isInCall = Object.keys(data.scopes[data.vertices.scopes[choice.vertex]]?.facts ?? {}).length > 0;
  return `#${entries.join("&")}${isInCall ? `&call=${choice.vertex}` : ""}`;
}

/**
 * What an address names, and for a block the copies to pick.
 * @param {string} address
 * @returns {{choice: Choice | null, picks: [number, number][]}}
 */
export function readAddress(address) {
  const entries = new URLSearchParams(address.slice(1));
  /** @type {(key: string, count: number) => number[]} */
  const numbers = (key, count) =>
    entries
      .getAll(key)
      .map(Number)
      .filter((id) => Number.isInteger(id) && id >= 0 && id < count);
  /** @type {(key: string, names: () => string[], count: number) => number[]} */
  const ids = (key, names, count) => [
    ...entries
      .getAll(key)
      .map((name) => names().indexOf(name))
      .filter((id) => id >= 0),
    ...numbers(`${key}-id`, count),
  ];
  const [vertex = -1] = numbers("call", data.vertices.nodes.length);
  const [node] = ids("node", nodeNames, data.nodes.operators.length);
  if (node !== undefined) return { choice: { kind: "node", node, vertex }, picks: [] };
  const values = ids("tensor", valueNames, data.values.facts.length);
  if (values.length > 0) return { choice: { kind: "tensors", values, vertex }, picks: [] };
  const [part] = numbers("block", data.parts.length);
  if (!data.parts[part]?.heading) return { choice: null, picks: [] };
  const copies = (entries.get("copy") ?? "").split(",").map((text) => Number.parseInt(text, 10));
  const valid = (/** @type {number} */ repeat, /** @type {number} */ copy) =>
    copy > 0 && copy < copyCount(repeat) ? copy : 0;
  return {
    choice: { kind: "block", part },
    picks: repeatsAround(part).map((repeat, at) => [repeat, valid(repeat, copies[at])]),
  };
}
