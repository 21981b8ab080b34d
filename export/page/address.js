// The selection in the address: #node=NAME, #tensor=NAME, or #block=NAME&level=N for the block N levels around its
// first node. Where a name is missing or taken twice, an id stands in for it: #node-id=N, #tensor-id=N, #block-id=N.
import { data, nodeNames, valueNames, vertexOf } from "./model.js";
import { chainOf, locate, operatorsIn, repeatsAround, shownVertex } from "./parts.js";

/**
 * @param {string} key
 * @param {string[]} names
 * @param {number} id
 */
function namedEntry(key, names, id) {
  const isUnique = names[id] !== "" && names.indexOf(names[id]) === id;
  return isUnique ? `${key}=${encodeURIComponent(names[id]).replaceAll("%2F", "/")}` : `${key}-id=${id}`;
}

/** Says which call of a function is meant. @param {number} vertex */
function callEntry(vertex) {
  const isInCall = Object.keys(data.scopes[data.vertices.scopes[vertex]]?.facts ?? {}).length > 0;
  return isInCall ? `&call=${vertex}` : "";
}

/** @param {Choice | null} choice */
export function addressOf(choice) {
  if (!choice) return "#";
  if (choice.kind === "block") {
    const first = operatorsIn(choice.part).find((part) => data.vertices.nodes[shownVertex(part)] >= 0);
    if (first === undefined) return "#";
    const [vertex, level] = [shownVertex(first), chainOf(first).indexOf(choice.part)];
    return `#${namedEntry("block", nodeNames(), data.vertices.nodes[vertex])}&level=${level}${callEntry(vertex)}`;
  }
  const entries =
    choice.kind === "node"
      ? [namedEntry("node", nodeNames(), choice.node)]
      : choice.values.map((value) => namedEntry("tensor", valueNames(), value));
  return `#${entries.join("&")}${callEntry(choice.vertex)}`;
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
  const [first] = ids("block", nodeNames, data.nodes.operators.length);
  if (first === undefined) return { choice: null, picks: [] };
  const { part: inner, picks } = locate(vertexOf(first, vertex));
  const [level = 1] = numbers("level", data.parts.length);
  const part = chainOf(inner)[level];
  if (!data.parts[part]?.heading) return { choice: { kind: "node", node: first, vertex }, picks: [] };
  return {
    choice: { kind: "block", part },
    picks: repeatsAround(part).map((repeat) => [repeat, picks.get(repeat) ?? 0]),
  };
}
