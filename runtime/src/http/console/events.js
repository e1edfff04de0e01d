// The live feed. It reads from the head backwards, so the log's length does not matter.

import { parse, text, variants } from "./api.js";
import {
  count,
  data,
  el,
  field,
  fill,
  filters,
  input,
  link,
  select,
  streamLink,
  table,
  time,
} from "./dom.js";

/** @import {Recorded, Visit} from "./api.js" */

const SHOWN = 100;
const A_READ = 500;
const A_SEARCH = 20_000;

/** The events after `after` up to `last`, newest first. @param {number} after @param {number} last */
async function between(after, last) {
  /** @type {Recorded[]} */
  const found = [];
  while (after + found.length < last) {
    const query = { after: after + found.length, limit: last - after - found.length };
    // The feed is read for all tenants, so that its positions have no gaps.
    const lines = await text(["events"], query, {}, "");
    if (!lines) break;
    found.push(...lines.trimEnd().split("\n").map(parse));
  }
  return found.reverse();
}

/** @param {Record<string, string>} query @returns {(event: Recorded) => boolean} */
function matcher({ tenant, aggregate, type, id, containing }) {
  return (event) =>
    (!tenant || event.tenant === tenant) &&
    (!aggregate || event.aggregate === aggregate) &&
    (!type || event.type === type) &&
    (!id || event.id === id) &&
    (!containing || JSON.stringify(event.data).toLowerCase().includes(containing.toLowerCase()));
}

/** @param {Visit} visit */
export function events({ context, query, live }) {
  const chosen = context.aggregates.filter((it) => !query.aggregate || it.name === query.aggregate);
  const types = [...new Set(chosen.flatMap((it) => variants(it.events).map(([name]) => name)))];
  const matches = matcher({ ...query, type: types.includes(query.type) ? query.type : "" });
  const form = filters(
    "events",
    field(
      "Aggregate",
      select(
        "aggregate",
        context.aggregates.map((it) => it.name),
        query.aggregate,
        "Any",
      ),
    ),
    field("Type", select("type", types, query.type, "Any")),
    field("Id", input("id", query.id)),
    field("Data contains", input("containing", query.containing)),
    field(
      "Up to position",
      Object.assign(input("until", query.until), { type: "number", min: "1" }),
    ),
  );
  const [list, footer, follow] = [
    el("div"),
    el("p", "hint"),
    el("input", { type: "checkbox", checked: true }),
  ];
  /** @type {Recorded[]} */
  let shown = [];
  let [searchedTo, newest] = [0, -1];

  live(async ({ head }) => {
    const last = Math.min(head, Number(query.until || head));
    if (last === newest || (newest >= 0 && !follow.checked)) return;
    /** @type {Recorded[]} */
    const fresh = [];
    const floor = Math.max(newest, last - A_SEARCH, 0);
    let reached = last;
    for (let size = SHOWN; reached > floor && fresh.length < SHOWN; size = A_READ) {
      const after = Math.max(floor, reached - size);
      fresh.push(...(await between(after, reached)).filter(matches));
      reached = after;
    }
    // What was shown stays only if nothing between it and the new events was skipped.
    if (reached !== newest) [shown, searchedTo] = [[], reached];
    shown = [...fresh, ...shown];
    if (shown.length > SHOWN) searchedTo = shown[SHOWN].position;
    [shown, newest] = [shown.slice(0, SHOWN), last];
    const hasUsers = shown.some((it) => it.meta?.user);
    const header = ["Position", "Time", "Stream", "Type", "Data", ...(hasUsers ? ["User"] : [])];
    const rows = shown.map((it) => [
      link(count(it.position), "why", { position: it.position }),
      time(it.time),
      streamLink(it),
      el("b", {}, it.type),
      data(it.data),
      ...(hasUsers ? [it.meta?.user] : []),
    ]);
    fill(list, table(header, rows, "No events match."));
    const older = link("Older events", "events", { ...query, until: searchedTo });
    fill(
      footer,
      last > 0 &&
        `Positions ${count(searchedTo + 1)} to ${count(last)}. Open one to see why it happened. `,
      searchedTo > 0 && older,
    );
  });
  form.append(el("label", "check", follow, "Follow live"));
  return [form, list, footer];
}
