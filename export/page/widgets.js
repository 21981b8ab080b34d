// What the panel, the breadcrumbs and the search are made of.
import { html } from "./dom.js";
import { data, factOf, nodeTitle, operatorOf, valueNames } from "./model.js";
import { copyCount, copyOf } from "./parts.js";
import { actions } from "./state.js";

/** @typedef {Node | string | false} Content */

/**
 * @param {Choice | null} choice
 * @param {Content[]} content
 */
export const linkTo = (choice, ...content) =>
  html("button", { className: "link", onclick: () => actions.goTo(choice) }, ...content);

/** @param {string} text */
export const note = (text) => html("span", { className: "note" }, text);

/**
 * @param {number} node
 * @param {number} vertex
 */
export const nodeLink = (node, vertex) =>
  linkTo({ kind: "node", node, vertex }, html("b", {}, operatorOf(node)), " ", nodeTitle(node));

/**
 * A link to a tensor, with its type below.
 * @param {number} value
 * @param {number} vertex
 * @param {Content[]} more
 */
export function tensorEntry(value, vertex, ...more) {
  const link = linkTo({ kind: "tensors", values: [value], vertex }, valueNames()[value] || "(no name)");
  const type = factOf(value, vertex).type || "type unknown";
  return html("div", {}, link, note(data.values.weights[value] > 0 ? `${type} · stored` : type), ...more);
}

/** @param {string} text */
export function copyable(text) {
  const name = html("code", {}, text);
  const button = html("button", { className: "small", title: "Copy the name" }, "Copy");
  button.onclick = () => {
    getSelection()?.selectAllChildren(name);
    // A page that comes over plain HTTP has no clipboard; the name is then left selected.
    void navigator.clipboard?.writeText(text).then(() => (button.textContent = "Copied"));
  };
  return html("div", { className: "name" }, name, button);
}

/** @param {[string, Content][]} rows Those without a value are left out. */
export const tableOf = (rows) =>
  html("dl", {}, ...rows.flatMap(([name, value]) => (value ? [html("dt", {}, name), html("dd", {}, value)] : [])));

/**
 * A list that starts short, and grows on request.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => Content} show
 * @param {number} [first]
 */
export function listOf(items, show, first = 8) {
  const list = html("ul", {});
  const extend = (/** @type {number} */ from, /** @type {number} */ to) => {
    list.append(...items.slice(from, to).map((item) => html("li", {}, show(item))));
    if (to >= items.length) return;
    const more = html("li", {}, html("button", { className: "small" }, `${items.length - to} more`));
    more.onclick = () => {
      more.remove();
      extend(to, to + 200);
      list.children[to].querySelector("button")?.focus();
    };
    list.append(more);
  };
  extend(0, items.length === first + 1 ? items.length : first);
  return list;
}

/**
 * @template T
 * @param {string} title
 * @param {T[]} items
 * @param {(item: T) => Content} show
 * @param {number} [first]
 */
export const listSection = (title, items, show, first) =>
  items.length > 0 && html("section", {}, html("h3", {}, title), listOf(items, show, first));

/** Copies count from 0, as the layers of a module do. @param {number} repeat */
export function copyPicker(repeat) {
  const last = copyCount(repeat) - 1;
  const [id, value] = [`copy-${repeat}`, String(copyOf(repeat))];
  const input = html("input", { id, type: "number", min: "0", max: String(last), value, title: "Which copy is shown" });
  input.oninput = () => input.validity.valid && input.value !== "" && actions.pickCopy(repeat, input.valueAsNumber);
  return html("label", { className: "picker" }, "copy ", input, ` of 0…${last}`);
}
