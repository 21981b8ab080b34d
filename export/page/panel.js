// The panel beside the picture, and the breadcrumbs above it.
import { byId, html } from "./dom.js";
import {
  consumersOf,
  data,
  factOf,
  inputsOf,
  modulePaths,
  nodeNames,
  operatorOf,
  outputsOf,
  placeOf,
  rowsOf,
  shortCount,
  valueNames,
  vertexOf,
} from "./model.js";
import {
  canOpen,
  chainOf,
  choiceOf,
  inPickedCopy,
  operatorsIn,
  partOf,
  repeatsAround,
  shownVertex,
  vertexBeside,
} from "./parts.js";
import { actions, state } from "./state.js";
import { copyable, copyPicker, linkTo, listOf, listSection, nodeLink, note, tableOf, tensorEntry } from "./widgets.js";

/** @param {number} count */
const countText = (count) => count > 0 && shortCount(count);
/** @param {number | undefined} ms */
const timeText = (ms = 0) => ms > 0 && `${Number(ms.toPrecision(3))} ms`;

/** @param {number} part */
const toggleButton = (part) =>
  canOpen(part) &&
  html("button", { id: "toggle", onclick: () => actions.toggle(part) }, state.open.has(part) ? "Close" : "Open");

/** @param {PageData["findings"][number]} finding */
function findingEntry({ severity, code, message, advice, nodes, values }) {
  return html(
    "details",
    { className: severity },
    html("summary", {}, message),
    note(`${severity} · ${code}`),
    html("p", {}, advice),
    listOf(nodes, (node) => nodeLink(node, -1), 3),
    listOf(values, (value) => tensorEntry(value, -1), 3),
  );
}

function modelView() {
  const { inputs, outputs } = data.graphs[0];
  const counts = data.operators.map(([name]) => ({ name, nodes: 0 }));
  for (const operator of data.nodes.operators) counts[operator].nodes++;
  counts.sort((a, b) => b.nodes - a.nodes);
  return [
    html("h2", {}, data.title || "Model"),
    tableOf(rowsOf(data.summary)),
    listSection("Findings", data.findings, findingEntry, 4),
    listSection(
      "Inputs",
      inputs.filter((value) => data.values.weights[value] === 0),
      (value) => tensorEntry(value, -1),
      4,
    ),
    listSection("Outputs", outputs, (value) => tensorEntry(value, -1), 4),
    listSection("Operators", counts, ({ name, nodes }) => `${name} × ${nodes}`),
  ];
}

/** @param {number} part */
function blockView(part) {
  const { heading = "", aside = "", operators = 0, parameters, macs, ms } = data.parts[part];
  const isInRepeat = repeatsAround(data.parts[part].parent).length > 0;
  return [
    html("h2", {}, inPickedCopy(part, heading), toggleButton(part)),
    tableOf([
      ["Module", inPickedCopy(part, aside)],
      ["Operators", String(operators)],
      ["Parameters", countText(parameters)],
      ["MACs", countText(macs)],
      [isInRepeat ? "Time, all copies" : "Time", timeText(ms)],
    ]),
    listSection(
      "Nodes",
      operatorsIn(part),
      (each) => nodeLink(data.vertices.nodes[shownVertex(each)], shownVertex(each)),
      20,
    ),
  ];
}

/** The stored or inferred elements. @type {(value: number, vertex: number) => string} */
const elementsOf = (value, vertex) =>
  new Map(rowsOf(data.texts[data.values.weights[value]])).get("Values") ?? factOf(value, vertex).elements;

/** @param {Extract<Choice, {kind: "node"}>} choice */
function nodeView(choice) {
  const { node } = choice;
  const vertex = vertexBeside(choice);
  const isDrawn = data.vertices.nodes[vertex] === node;
  const attributes = rowsOf(data.texts[data.nodes.details[node]]);
  const peer = (/** @type {string} */ word, /** @type {number} */ other) =>
    html("div", { className: "peer" }, word, nodeLink(other, vertex));
  const input = (/** @type {number} */ value) => {
    const [producer, elements] = [data.values.producers[value], elementsOf(value, vertex)];
    const known = elements !== "" && elements.length <= 80 && note(`= ${elements}`);
    return tensorEntry(value, vertex, known, producer >= 0 && peer("from ", producer));
  };
  const output = (/** @type {number} */ value) =>
    tensorEntry(
      value,
      vertex,
      listOf(consumersOf(value), (reader) => peer("to ", reader), 4),
    );
  const bodies = data.graphs.filter(({ owner }) => owner === node);
  return [
    html("h2", {}, operatorOf(node), isDrawn && toggleButton(partOf(choice))),
    nodeNames()[node] !== "" && copyable(nodeNames()[node]),
    vertexOf(node) < 0 && note("It has no box. The dashed outline marks the nearest one that depends on it."),
    tableOf([
      ["Domain", data.operators[data.nodes.operators[node]][1]],
      ["Module", isDrawn && !nodeNames()[node].includes(modulePaths()[vertex]) && modulePaths()[vertex]],
      ["Index", placeOf(node)],
      ["Parameters", isDrawn && countText(data.vertices.parameters[vertex])],
      ["MACs", isDrawn && countText(data.vertices.macs[vertex])],
      ["Time", timeText(data.nodes.ms?.[node])],
    ]),
    attributes.length > 0 && html("section", {}, html("h3", {}, "Attributes"), tableOf(attributes)),
    listSection("Inputs", inputsOf(node), (value) => (value < 0 ? note("left out") : input(value))),
    listSection("Outputs", outputsOf(node), (value) => (value < 0 ? note("left out") : output(value))),
    ...bodies.map(({ label, first, count }) =>
      listSection(
        label,
        Array.from({ length: count }, (_, at) => first + at),
        (each) => nodeLink(each, vertex),
        4,
      ),
    ),
  ];
}

/** @param {Extract<Choice, {kind: "tensors"}>} choice */
function tensorView(choice) {
  const [[value], vertex] = [choice.values, vertexBeside(choice)];
  if (choice.values.length > 1) {
    const entries = listOf(choice.values, (each) => tensorEntry(each, vertex), 20);
    return [html("h2", {}, `${choice.values.length} tensors`), entries];
  }
  const stored = rowsOf(data.texts[data.values.weights[value]]);
  const { inputs, outputs } = data.graphs[0];
  const role =
    stored.length > 0 ? "Weight" : inputs.includes(value) ? "Input" : outputs.includes(value) ? "Output" : "Tensor";
  const producer = data.values.producers[value];
  return [
    html("h2", {}, role),
    copyable(valueNames()[value]),
    tableOf([
      ["Type", factOf(value, vertex).type || "unknown"],
      ...stored.filter(([name]) => name !== "Values"),
      ["Values", elementsOf(value, vertex)],
    ]),
    listSection("Written by", producer >= 0 ? [producer] : [], (node) => nodeLink(node, vertex)),
    listSection("Read by", consumersOf(value), (node) => nodeLink(node, vertex)),
  ];
}

/** @param {number} part */
const isNamedAsParent = (part) =>
  data.parts[part].fixed && data.parts[part].heading === data.parts[data.parts[part].parent].heading;

/** @param {number} part */
function crumbOf(part) {
  const { heading = operatorOf(data.vertices.nodes[shownVertex(part)]), copies } = data.parts[part];
  return html("li", {}, linkTo(choiceOf(part), inPickedCopy(part, heading)), Boolean(copies) && copyPicker(part));
}

/** @param {number} part The innermost one in sight that holds the selection, or -1. */
export function showPanel(part) {
  const { choice } = state;
  const focused = document.activeElement;
  const view = !choice
    ? modelView()
    : choice.kind === "block"
      ? blockView(choice.part)
      : choice.kind === "node"
        ? nodeView(choice)
        : tensorView(choice);
  byId("details").replaceChildren(...view.filter((child) => child !== false));
  byId("panel").scrollTop = 0;
  // While a copy's number is typed, its field must stay.
  if (focused?.closest(".picker")) return;
  const crumbs = chainOf(part)
    .filter((each) => each === part || !isNamedAsParent(each))
    .reverse()
    .map(crumbOf);
  byId("crumbs").replaceChildren(html("li", {}, linkTo(null, data.title || "Model")), ...crumbs);
  byId("crumbs").scrollLeft = byId("crumbs").scrollWidth;
  byId("hint").hidden = choice !== null;
  if (focused && !focused.isConnected) (document.getElementById(focused.id) ?? byId("panel")).focus();
}
