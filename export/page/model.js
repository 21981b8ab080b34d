// The model's nodes and values. Tables are built on first use, so that the first picture waits for none.

/** @type {PageData} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

/**
 * @template T
 * @param {() => T} make
 * @returns {() => T}
 */
export function once(make) {
  /** @type {T | undefined} */
  let made;
  return () => (made ??= make());
}

/**
 * @param {Names} column
 * @param {(at: number) => string} [other] A name to continue instead of the previous one.
 */
function decodeNames(column, other) {
  const names = column.rests.split("\n", column.shared.length);
  for (let at = 0; at < names.length; at++) {
    if (column.shared[at] > 0) names[at] = (other?.(at) || names[at - 1]).slice(0, column.shared[at]) + names[at];
  }
  return names;
}

/**
 * Lists of ids by key, in two flat arrays.
 * @param {number} keys
 * @param {(add: (key: number, id: number) => void) => void} forEach
 * @returns {(key: number) => number[]}
 */
function listsOf(keys, forEach) {
  const starts = new Int32Array(keys + 2);
  forEach((key) => starts[key + 2]++);
  for (let at = 1; at < starts.length; at++) starts[at] += starts[at - 1];
  const ids = new Int32Array(starts[keys + 1]);
  forEach((key, id) => (ids[starts[key + 1]++] = id));
  return (key) => [...new Set(ids.subarray(starts[key], starts[key + 1]))];
}

export const nodeNames = once(() => decodeNames(data.nodes.names));
export const valueNames = once(() => decodeNames(data.values.names, (at) => nodeNames()[data.values.producers[at]]));
/** By vertex. */
export const modulePaths = once(() => decodeNames(data.modules.names));

const portStarts = once(() => {
  const { inputCounts, outputCounts } = data.nodes;
  const starts = new Int32Array(inputCounts.length + 1);
  inputCounts.forEach((count, node) => (starts[node + 1] = starts[node] + count + outputCounts[node]));
  return starts;
});

/** The inputs and then the outputs. @param {number} node */
export const portsOf = (node) => data.nodes.ports.slice(portStarts()[node], portStarts()[node + 1]);
/** @param {number} node */
export const inputsOf = (node) => portsOf(node).slice(0, data.nodes.inputCounts[node]);
/** @param {number} node */
export const outputsOf = (node) => portsOf(node).slice(data.nodes.inputCounts[node]);

const consumerLists = once(() =>
  listsOf(data.values.facts.length, (add) => {
    const starts = portStarts();
    data.nodes.inputCounts.forEach((count, node) => {
      for (let at = starts[node]; at < starts[node] + count; at++) {
        if (data.nodes.ports[at] >= 0) add(data.nodes.ports[at], node);
      }
    });
  }),
);
/** @param {number} value */
export const consumersOf = (value) => consumerLists()(value);

const vertexLists = once(() =>
  listsOf(data.nodes.operators.length, (add) => {
    data.vertices.nodes.forEach((node, vertex) => node >= 0 && add(node, vertex));
    for (const [node, vertex] of data.vertices.marks) add(node, vertex);
  }),
);

/**
 * The vertex that a node is drawn in, or -1. Among the calls of a function it prefers that of `near`.
 * @param {number} node
 * @param {number} [near]
 */
export function vertexOf(node, near = -1) {
  const { scopes } = data.vertices;
  const distance = (/** @type {number} */ each) => (scopes[each] === scopes[near] ? 0 : Math.abs(each - near));
  return vertexLists()(node).reduce((best, each) => (best < 0 || distance(each) < distance(best) ? each : best), -1);
}

/** @param {number} node */
export const graphOf = (node) =>
  data.graphs.find(({ first, count }) => first <= node && node < first + count) ?? data.graphs[0];

/**
 * The vertex of a node or, if it is hidden, of the nearest node that depends on it.
 * @param {number} start
 * @param {number} [near]
 * @returns {number}
 */
export function nearestVertex(start, near) {
  const reached = new Set([start]);
  for (const node of reached) {
    const vertex = vertexOf(node, near);
    if (vertex >= 0) return vertex;
    for (const value of outputsOf(node)) {
      if (value >= 0) consumersOf(value).forEach((reader) => reached.add(reader));
    }
  }
  const { owner } = graphOf(start);
  return owner >= 0 ? nearestVertex(owner, near) : -1;
}

/** @param {number} node */
export const operatorOf = (node) => data.operators[data.nodes.operators[node]][0];
/** @param {number} node */
export const nodeTitle = (node) => nodeNames()[node] || `node ${placeOf(node)}`;

/**
 * "7", "2/then_branch/7" or "my.domain.Block/3".
 * @param {number} node
 * @returns {string}
 */
export function placeOf(node) {
  const { owner, label, first } = graphOf(node);
  return [owner >= 0 ? placeOf(owner) : "", label, String(node - first)].filter(Boolean).join("/");
}

/**
 * The type with its shape, and the elements that inference knows.
 * @param {number} value
 * @param {number} vertex
 */
export function factOf(value, vertex) {
  let fact = data.values.facts[value];
  for (let at = vertex; fact === 0 && at >= 0; at = data.scopes[data.vertices.scopes[at]].holder) {
    fact = data.scopes[data.vertices.scopes[at]].facts[value] ?? 0;
  }
  const [type, elements = ""] = data.texts[fact].split("\t");
  return { type, elements };
}

/** @param {string} table */
export const rowsOf = (table) =>
  table
    .split("\n")
    .slice(0, -1)
    .map((row) => /** @type {[string, string]} */ (row.split("\t")));

/** Three significant digits: 25.5 M. @param {number} count */
export function shortCount(count) {
  const rounded = Number(count.toPrecision(3));
  const step = Math.min(Math.max(Math.floor(Math.log10(rounded) / 3), 0), 6);
  return `${Number((rounded / 1000 ** step).toPrecision(3))} ${" kMGTPE"[step]}`.trim();
}
