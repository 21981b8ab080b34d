// The tree of parts. A part in a repeat stands for the operators of the copy that is picked.
import { consumersOf, data, modulePaths, nearestVertex, once, portsOf, vertexOf } from "./model.js";
import { state } from "./state.js";

/** A part and those around it, innermost first, without the root. @param {number} part */
export function chainOf(part) {
  const chain = [];
  for (let at = part; at > 0; at = data.parts[at].parent) chain.push(at);
  return chain;
}

/** @param {number} part */
export const canOpen = (part) => part > 0 && data.parts[part].heading !== undefined && !data.parts[part].fixed;
/** @param {number} part */
export const repeatsAround = (part) => chainOf(part).filter((each) => data.parts[each].copies);
/** @param {number} repeat */
export const copyOf = (repeat) => state.copies.get(repeat) ?? 0;
/** @param {number} repeat */
export const copyCount = (repeat) => data.parts[repeat].copies?.length ?? 1;

/** For each vertex its part or, in a later copy, the repeat, that copy and its twin in the first. */
const homes = once(() => {
  const count = data.vertices.nodes.length;
  const [parts, copies, twins] = [new Int32Array(count).fill(-1), new Int32Array(count), new Int32Array(count)];
  data.parts.forEach(({ vertex, copies: rows = [] }, part) => {
    if (vertex !== undefined) parts[vertex] = part;
    for (let copy = 1; copy < rows.length; copy++) {
      rows[copy].forEach((each, at) => {
        parts[each] = part;
        copies[each] = copy;
        twins[each] = rows[0][at];
      });
    }
  });
  return { parts, copies, twins };
});

/**
 * The part that can stand for a vertex, or -1, and the copies with which it does.
 * @param {number} start
 */
export function locate(start) {
  const { parts, copies, twins } = homes();
  /** @type {Map<number, number>} */
  const picks = new Map();
  let vertex = start;
  for (; copies[vertex] > 0; vertex = twins[vertex]) picks.set(parts[vertex], copies[vertex]);
  return { part: parts[vertex] ?? -1, picks };
}

/** The vertex that a part stands for now, or -1. @param {number} part */
export function shownVertex(part) {
  return repeatsAround(part).reduce((vertex, repeat) => {
    const rows = data.parts[repeat].copies ?? [];
    return copyOf(repeat) === 0 ? vertex : (rows[copyOf(repeat)][rows[0].indexOf(vertex)] ?? vertex);
  }, data.parts[part]?.vertex ?? -1);
}

/** The parts that are operators, at or inside a part. @param {number} part */
export const operatorsIn = (part) =>
  Array.from({ length: 1 + (data.parts[part].descendants ?? 0) }, (_, at) => part + at).filter(
    (each) => data.parts[each].vertex !== undefined,
  );

/** An index belongs to the name before it. @param {number} vertex */
const moduleSteps = (vertex) => modulePaths()[vertex].split(/\/|\.(?!\d)/);

/**
 * What the picked copy has in its paths where the first has `name`; empty if that is not one thing.
 * @param {number} part
 * @param {string} name
 */
function twinModule(part, name) {
  const pairs = operatorsIn(part).map((each) => [data.parts[each].vertex ?? 0, shownVertex(each)].map(moduleSteps));
  const named = pairs.filter(([first]) => first.includes(name));
  if (named.length === 0) {
    // A series such as "layers.0–5" holds if its members have the same names.
    const stem = name.replace(/\d.*/, "");
    const members = (/** @type {string[]} */ steps) => steps.findLast((step) => step.startsWith(stem));
    return pairs.every(([first, twin]) => members(first) === members(twin)) ? name : "";
  }
  const twins = new Set(named.map(([first, twin]) => twin[first.lastIndexOf(name)] ?? ""));
  return twins.size === 1 ? [...twins][0] : "";
}

/**
 * A caption of a part, with the module of the picked copy for that of the first.
 * @param {number} part
 * @param {string} caption
 */
export function inPickedCopy(part, caption) {
  const { module, parent } = data.parts[part] ?? {};
  const phrases = caption.split(" · ");
  const at = module ? phrases.findIndex((phrase) => module.includes(phrase)) : -1;
  if (!module || at < 0 || !repeatsAround(parent).some(copyOf)) return caption;
  const twin = twinModule(part, module[0]);
  return twin === module[0] ? caption : phrases.with(at, twin).filter(Boolean).join(" · ");
}

/**
 * @param {number} part
 * @returns {Choice}
 */
export function choiceOf(part) {
  const vertex = shownVertex(part);
  return vertex < 0 ? { kind: "block", part } : { kind: "node", node: data.vertices.nodes[vertex], vertex };
}

/**
 * The vertex at or beside which a node or tensor is drawn, or -1.
 * @param {Exclude<Choice, {kind: "block"}>} choice
 */
export function vertexBeside(choice) {
  if (choice.kind === "node") return nearestVertex(choice.node, choice.vertex);
  const producer = data.values.producers[choice.values[0]];
  const node = producer >= 0 ? producer : consumersOf(choice.values[0])[0];
  return node === undefined ? -1 : nearestVertex(node, choice.vertex);
}

/** @param {Choice | null} choice */
export function partOf(choice) {
  return !choice ? -1 : choice.kind === "block" ? choice.part : locate(vertexBeside(choice)).part;
}

/**
 * What the picked copy has at the port where the first has `value`; undefined if that has no such port.
 * @param {number} part
 * @param {number} value
 */
function twinValue(part, value) {
  const first = data.parts[part]?.vertex;
  if (first === undefined) return undefined;
  const port = portsOf(data.vertices.nodes[first]).indexOf(value);
  return port < 0 ? undefined : portsOf(data.vertices.nodes[shownVertex(part)])[port];
}

/** The values that links carry in the picked copies. @param {number[]} links */
export function valuesOf(links) {
  const own = links.flatMap((link) => {
    const [from, to, value] = data.links[link];
    const [given, taken] = [twinValue(from, value), twinValue(to, value)];
    // A line into a repeat stands both for what its source gives and for what the picked copy takes.
    return given === value && taken !== undefined ? [given, taken] : [taken ?? given ?? -1];
  });
  const known = own.filter((value) => value >= 0);
  return [...new Set(known.length > 0 ? known : links.map((link) => data.links[link][2]))];
}

/** The same, without those that only other copies of an open repeat read. @param {number[]} links */
export function valuesReadBy(links) {
  if (links.every(isForOtherCopy)) return [...new Set(links.map((link) => data.links[link][2]))];
  const read = links.flatMap((link) => {
    const [, to] = data.links[link];
    const repeats = repeatsAround(to);
    if (repeats.length === 0 || !repeats.every((repeat) => state.open.has(repeat))) return valuesOf([link]);
    const node = data.vertices.nodes[shownVertex(to)] ?? -1;
    return valuesOf([link]).filter((value) => node < 0 || portsOf(node).includes(value));
  });
  const all = valuesOf(links);
  const own = all.filter((value) => read.includes(value));
  return own.length > 0 ? own : all;
}

/** Whether a link enters a repeat from outside. @param {PageData["links"][number]} link */
const entersRepeat = ([from, to]) => repeatsAround(to).some((repeat) => !chainOf(from).includes(repeat));
const entering = once(() => new Set(data.links.filter(entersRepeat).map(([, to, value]) => `${to} ${value}`)));

/** Whether a link brings a tensor into an open repeat for other copies than the picked one. @param {number} link */
export function isForOtherCopy(link) {
  const [, to, value] = data.links[link];
  if (value < 0 || !entering().has(`${to} ${value}`)) return false;
  const node = data.vertices.nodes[shownVertex(to)] ?? -1;
  if (node < 0 || portsOf(node).includes(value) || !repeatsAround(to).every((each) => state.open.has(each)))
    return false;
  const taken = twinValue(to, value);
  // The line along which each copy feeds the next has no rival, and stands for them all.
  if (taken !== undefined) return entering().has(`${to} ${taken}`);
  return consumersOf(value).some((reader) => locate(vertexOf(reader)).part === to);
}
