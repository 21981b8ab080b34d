// Search as one types, across all nodes, tensors and blocks.
import { byId, html } from "./dom.js";
import { data, factOf, modulePaths, nodeNames, nodeTitle, once, operatorOf, valueNames } from "./model.js";
import { actions } from "./state.js";
import { note } from "./widgets.js";

export const searchField = /** @type {HTMLInputElement} */ (byId("search"));
const resultList = byId("results");
const mostResults = 50;

/** @param {string} text */
const folded = (text) => text.toLowerCase();

/** For each node its module, where its name does not hold that. */
const nodeModules = once(() => {
  const modules = nodeNames().map(() => "");
  data.vertices.nodes.forEach((node, vertex) => {
    if (node >= 0 && !nodeNames()[node].includes(modulePaths()[vertex])) modules[node] ||= modulePaths()[vertex];
  });
  return modules;
});
const searchIndex = once(() => ({
  nodes: nodeNames().map(folded),
  modules: nodeModules().map(folded),
  values: valueNames().map(folded),
  operators: data.operators.map(([name]) => folded(name)),
}));

/**
 * Every word must occur. Whole names come first, then whole operators, blocks, nodes and tensors.
 * @param {string} query
 */
function find(query) {
  const { nodes, modules, values, operators } = searchIndex();
  const words = query.split(/\s+/);
  const holds = (/** @type {string} */ name, other = "", third = "") => {
    for (const word of words) if (!name.includes(word) && !other.includes(word) && !third.includes(word)) return false;
    return true;
  };
  /** @type {Choice[][]} */
  const ranks = [[], [], [], [], []];
  let count = 0;
  const hasRoom = (/** @type {number} */ rank) => ++count > 0 && ranks[rank].length < mostResults;
  nodes.forEach((name, node) => {
    const operator = operators[data.nodes.operators[node]];
    if (!holds(name, operator, modules[node])) return;
    const rank = name === query ? 0 : operator === query ? 1 : 3;
    if (hasRoom(rank)) ranks[rank].push({ kind: "node", node, vertex: -1 });
  });
  values.forEach((name, value) => {
    const rank = name === query ? 0 : 4;
    if (holds(name) && hasRoom(rank)) ranks[rank].push({ kind: "tensors", values: [value], vertex: -1 });
  });
  data.parts.forEach(({ heading, aside = "", vertex, fixed }, part) => {
    const isBlock = heading !== undefined && vertex === undefined && !fixed;
    if (isBlock && holds(folded(heading), folded(aside)) && hasRoom(2)) ranks[2].push({ kind: "block", part });
  });
  return { count, choices: ranks.flat().slice(0, mostResults) };
}

/** @param {Choice} choice */
function resultText(choice) {
  if (choice.kind === "node")
    return [nodeTitle(choice.node), [operatorOf(choice.node), nodeModules()[choice.node]].filter(Boolean).join(" · ")];
  if (choice.kind === "tensors") return [valueNames()[choice.values[0]], factOf(choice.values[0], -1).type || "tensor"];
  const { heading = "", aside } = data.parts[choice.part];
  return [heading, aside ? `block · ${aside}` : "block"];
}

/** @param {boolean} shown */
function showResults(shown) {
  resultList.hidden = !shown;
  searchField.ariaExpanded = String(shown);
}

/** @param {Element | null | undefined} option */
function pointAt(option) {
  if (option?.role !== "option") return;
  resultList.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
  option.ariaSelected = "true";
  searchField.setAttribute("aria-activedescendant", option.id);
  option.scrollIntoView({ block: "nearest" });
}

function runSearch() {
  const query = folded(searchField.value.trim());
  showResults(query !== "");
  if (query === "") return resultList.replaceChildren();
  const { count, choices } = find(query);
  const options = choices.map((choice, at) => {
    const [name, kind] = resultText(choice);
    const onclick = () => {
      byId("stage").focus();
      actions.goTo(choice);
    };
    return html("li", { id: `result-${at}`, role: "option", onclick }, name, note(kind));
  });
  const total = count > choices.length ? `The first ${choices.length} of ${count}` : `${count || "Nothing"} found`;
  resultList.replaceChildren(html("li", { role: "status", className: "note" }, total), ...options);
  pointAt(options[0]);
}

export function followSearch() {
  // The names are made ready while the reader looks at the picture, unless that would freeze it.
  if (data.nodes.operators.length < 200_000) requestAnimationFrame(() => setTimeout(searchIndex, 100));
  searchField.addEventListener("input", runSearch);
  searchField.addEventListener("focus", () => {
    searchIndex();
    runSearch();
  });
  searchField.addEventListener("blur", () => showResults(false));
  // The field keeps the focus, or the list would close before the click.
  resultList.addEventListener("mousedown", (event) => event.preventDefault());
  searchField.addEventListener("keydown", (event) => {
    const current = /** @type {HTMLElement | null} */ (resultList.querySelector("[aria-selected]"));
    if (event.key === "ArrowDown") pointAt(current?.nextElementSibling);
    else if (event.key === "ArrowUp") pointAt(current?.previousElementSibling);
    else if (event.key === "Enter") current?.click();
    else return;
    event.preventDefault();
  });
}
