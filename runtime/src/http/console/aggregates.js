// One aggregate's history, its state at each step, and what it declined.

import { get, Problem } from "./api.js";
import {
  button,
  complaint,
  count,
  data,
  el,
  field,
  fill,
  filters,
  input,
  link,
  pretty,
  redraw,
  select,
  streamLink,
  table,
  time,
} from "./dom.js";
import { asked, asTest, outcome } from "./why.js";

/** @import {Declined, Recorded, Visit} from "./api.js" */

const STEPS = 25;

/** @param {string} aggregate @param {string} id @param {number} last The latest version to show. */
async function steps(aggregate, id, last) {
  const [first, path] = [Math.max(0, last - STEPS), ["streams", aggregate, id]];
  /** @type {Recorded[]} */
  const found = [];
  while (first + found.length < last) {
    const { items } = await get(path, {
      after: first + found.length,
      limit: last - first - found.length,
    });
    if (items.length === 0) break;
    found.push(...items);
  }
  return found.reverse();
}

/** @param {Visit} visit @param {string} aggregate @param {string} id */
async function history({ query }, aggregate, id) {
  const path = ["aggregates", aggregate, id];
  const now = await get(path).catch((error) => {
    if (!(error instanceof Problem && error.status === 404)) throw error;
  });
  if (!now) return el("p", "empty", "It has no events.");
  const last = Math.min(now.version, Number(query.until || now.version));
  const state = el("aside", "card");
  const showState = (/** @type {{version: number, state: unknown}} */ at) => {
    fill(
      state,
      el(
        "header",
        {},
        el("b", {}, `State at version ${count(at.version)}`),
        at.version === now.version && el("span", "kind", "now"),
      ),
      pretty(at.state),
    );
    state.scrollIntoView({ block: "nearest" });
  };
  showState(now);
  const rows = (await steps(aggregate, id, last)).map((it) => [
    count(it.version),
    [el("b", {}, it.type), el("br"), time(it.time)],
    data(it.data),
    el(
      "span",
      "actions",
      button("State", async () => showState(await get(path, { at: it.position }))),
      link("Why", "why", { position: it.position }),
    ),
  ]);
  const older =
    last > STEPS &&
    el("p", {}, link("Older events", "aggregates", { ...query, until: last - STEPS }));
  return el(
    "div",
    "split",
    el("div", {}, table(["Version", "Event", "Data", ""], rows, "No events."), older),
    state,
  );
}

/** @param {Visit} visit */
export async function aggregates(visit) {
  const names = visit.context.aggregates.map((it) => it.name);
  const { aggregate = names[0], id } = visit.query;
  if (!aggregate) return [el("p", "empty", "This context has no aggregates.")];
  const declined = el("div");
  const list = async () => {
    /** @type {{items: Declined[]}} */
    const { items } = await get(["declined", aggregate], { id, limit: 20 });
    const row = (/** @type {Declined} */ it) => [
      time(it.time),
      streamLink(it),
      asked(it),
      [outcome(it), asTest(["declined", aggregate, it.number])],
    ];
    redraw(declined, items, () =>
      table(
        ["Time", "Stream", "Command", "Outcome"],
        items.map(row),
        "None since the context started.",
      ),
    );
  };
  // A test that is open would be swept away by the next rejection.
  visit.live(
    () =>
      declined.querySelector(".test pre") ??
      list().catch((error) => redraw(declined, String(error), () => complaint(error))),
  );
  return [
    filters(
      "aggregates",
      field("Aggregate", select("aggregate", names, aggregate)),
      field("Id", input("id", id)),
    ),
    id
      ? await history(visit, aggregate, id)
      : el(
          "p",
          "hint",
          "Give an id, or pick one from ",
          link("its events", "events", { aggregate }),
          ".",
        ),
    el("h2", {}, "Why not? Recent rejections and no-ops"),
    declined,
  ];
}
