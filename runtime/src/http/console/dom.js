// What pages are built of. Every string becomes a text node, so none can become markup.

import { currentTenant, isRecord, search } from "./api.js";

/** @typedef {Node | string | number | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties Or just the classes.
 * @param {(Child | Child[])[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  fill(node, ...children);
  return Object.assign(
    node,
    typeof properties === "string" ? { className: properties } : properties,
  );
}

/** @param {Element} node @param {(Child | Child[])[]} children */
export function fill(node, ...children) {
  const present = children.flat().filter((child) => child || child === 0);
  node.replaceChildren(...present.map((child) => (child instanceof Node ? child : String(child))));
}

/** @type {WeakMap<Element, string>} */
const drawn = new WeakMap();

/**
 * Draws again only when `data` has changed, so that a selection or the focus survives.
 * @param {Element} node @param {unknown} data @param {() => Child | Child[]} draw
 */
export function redraw(node, data, draw) {
  const key = JSON.stringify(data);
  if (drawn.get(node) !== key) fill(node, draw());
  drawn.set(node, key);
}

/**
 * An address stays in the current tenant, unless `query` has the key `tenant`.
 * @param {string} page @param {import("./api.js").Query} query
 */
export function address(page, query = {}) {
  return `#/${page}${search({ tenant: currentTenant(), ...query })}`;
}

/** @param {Child} label @param {string} page @param {import("./api.js").Query} query */
export function link(label, page, query = {}) {
  return el("a", { href: address(page, query) }, label);
}

/** @typedef {{aggregate: string, id: string, tenant?: string}} Stream */

/** @param {Stream} stream */
export function streamName({ aggregate, id, tenant }) {
  return `${aggregate}${tenant ? `@${tenant}` : ""}/${id}`;
}

/** @param {Stream} stream */
export function streamLink({ aggregate, id, tenant }) {
  return link(streamName({ aggregate, id, tenant }), "aggregates", { aggregate, id, tenant });
}

/** @param {string[]} header @param {(Child | Child[])[][]} rows @param {string} ifEmpty */
export function table(header, rows, ifEmpty) {
  if (rows.length === 0) return el("p", "empty", ifEmpty);
  const head = el(
    "thead",
    {},
    el(
      "tr",
      {},
      header.map((title) => el("th", {}, title)),
    ),
  );
  /** @type {(content: Child | Child[], column: number) => Node} */
  const cell = (content, column) => {
    const node = el("td", {}, el("div", {}, content));
    node.dataset.title = header[column];
    return node;
  };
  const body = rows.map((row) => el("tr", {}, row.map(cell)));
  return el("div", "table", el("table", {}, head, el("tbody", {}, body)));
}

/** @param {unknown} error */
export function complaint(error) {
  return el(
    "p",
    { className: "problem", role: "alert" },
    error instanceof Error ? error.message : String(error),
  );
}

/** A button that waits for `act`, and shows its failure. @param {string} label @param {() => unknown} act */
export function button(label, act) {
  const [node, trouble] = [el("button", { type: "button" }, label), el("span")];
  node.onclick = async () => {
    node.disabled = true;
    fill(trouble);
    await Promise.try(act).catch((error) => fill(trouble, complaint(error)));
    node.disabled = false;
  };
  return el("span", "action", node, trouble);
}

/** @param {string} label @param {Child} control */
export function field(label, control) {
  return el("label", "field", el("span", {}, label), control);
}

/** @param {string} name @param {string | undefined} value */
export function input(name, value) {
  return el("input", { name, value: value ?? "", autocomplete: "off", spellcheck: false });
}

/** @param {string} name @param {string[]} options @param {string | undefined} chosen @param {string} [blank] */
export function select(name, options, chosen, blank) {
  const option = (/** @type {string} */ value) =>
    el("option", { value, selected: value === chosen }, value || blank);
  return el("select", { name }, [...(blank ? [""] : []), ...options].map(option));
}

/** A form whose values become the query of `page`. @param {string} page @param {Child[]} fields */
export function filters(page, ...fields) {
  const form = el("form", "filters", fields, el("button", {}, "Show"));
  form.onsubmit = (event) => {
    event.preventDefault();
    location.hash = address(
      page,
      Object.fromEntries([...new FormData(form)].map(([name, it]) => [name, String(it)])),
    );
  };
  form.onchange = (event) => event.target instanceof HTMLSelectElement && form.requestSubmit();
  return form;
}

const LINE = 72;

/** @param {unknown} value */
export function pretty(value) {
  return el("pre", {}, JSON.stringify(value, null, 2));
}

/** A value on one line, which opens if it is long. @param {unknown} value */
export function data(value) {
  const line = isRecord(value)
    ? Object.entries(value)
        .map(([name, it]) => `${name}: ${JSON.stringify(it)}`)
        .join(", ")
    : JSON.stringify(value);
  if (line.length <= LINE) return el("code", {}, value === null ? "" : line);
  const summary = el("summary", {}, el("code", {}, `${line.slice(0, 2 * LINE)}…`));
  return el(
    "details",
    { ontoggle: (event) => fill(/** @type {Element} */ (event.target), summary, pretty(value)) },
    summary,
  );
}

/** @param {string | null | undefined} instant */
export function time(instant) {
  return instant
    ? el("time", { dateTime: instant, title: instant }, instant.slice(0, 19).replace("T", " "))
    : "–";
}

/** @param {number} value */
export function count(value) {
  return value.toLocaleString("en", { maximumFractionDigits: value < 10 ? 1 : 0 });
}

/** @param {string} state */
export function badge(state) {
  return el("span", `badge ${state}`, state);
}
