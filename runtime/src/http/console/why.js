// An event's causes and what followed, and commands that came to nothing.

import { get, parse, text } from "./api.js";
import {
  address,
  badge,
  button,
  data,
  el,
  fill,
  link,
  streamLink,
  streamName,
  time,
} from "./dom.js";

/** @import {Declined, Recorded, Visit} from "./api.js" */
/** @typedef {{context: string, event: Recorded}} Link */

/** A button that shows an incident as a test, ready to copy. @param {(string | number)[]} path */
export function asTest(path) {
  const place = el("div", "test");
  const show = async () => {
    const source = await text([...path, "test"]);
    fill(
      place,
      el("pre", {}, source),
      navigator.clipboard && button("Copy", () => navigator.clipboard.writeText(source)),
    );
  };
  fill(place, button("Show as a test", show));
  return place;
}

/** @param {Declined} declined */
export function outcome({ code, message, notes }) {
  const words = [code ? `${message} (${code})` : message, ...notes].filter(Boolean);
  return el(
    "span",
    {},
    badge(code ? "rejected" : message ? "failed" : "no-op"),
    " ",
    words.join("; "),
  );
}

/** @param {Declined} declined */
export function asked({ name, command }) {
  const sent = command && parse(command);
  return [
    el("b", {}, name ?? "A command"),
    " ",
    command && data(name ? (sent[name] ?? null) : sent),
  ];
}

/** @param {Visit} visit */
export async function why({ context, links, query }) {
  /** @type {{causes: Link[], subject: Link, followed: Link[], declined: Declined[], gaps: string[]}} */
  const { causes, subject, followed, declined, gaps } = await get(["why", query.position], {
    within: query.within,
  });
  /** @param {string} kind @param {number} depth @param {import("./dom.js").Child[]} parts */
  const step = (kind, depth, ...parts) => {
    const node = el("li", `card ${kind}`, parts);
    node.style.setProperty("--depth", String(Math.min(depth, 8)));
    return node;
  };
  const steps = [...causes, subject, ...followed].flatMap((it) => {
    const { position, aggregate, id, type, depth, event_id, tenant, meta } = it.event;
    const console =
      it.context === context.context ? "" : links.find(({ title }) => title === it.context)?.url;
    const to = (/** @type {string} */ label, /** @type {string} */ hash) =>
      console === undefined ? el("span", {}, label) : el("a", { href: console + hash }, label);
    const header = el(
      "header",
      {},
      el("b", {}, type),
      to(streamName(it.event), address("aggregates", { aggregate, id, tenant })),
      el(
        "span",
        "figures",
        to(`${it.context} ${position}`, address("why", { position })),
        time(it.event.time),
      ),
    );
    const deadEnds = declined
      .filter(({ cause }) => cause === event_id)
      .map((one) => {
        const header = el("header", {}, asked(one), streamLink(one));
        return step("declined", depth + 1, header, outcome(one));
      });
    const about = meta && el("p", "hint", data(meta));
    const kind = it === subject ? "subject" : "";
    return [step(kind, depth, header, data(it.event.data), about), ...deadEnds];
  });
  const { cause, traceparent, position } = subject.event;
  const further = link("Search ten times as far", "why", {
    position,
    within: 10 * Number(query.within || 100_000),
  });
  return [
    el(
      "p",
      "hint",
      cause
        ? "A workflow or an effect asked for this event."
        : "A caller or a process asked for this event.",
      " Each step is under its cause.",
    ),
    el("ol", "chain", steps),
    ...gaps.map((gap) =>
      el("p", "hint", `Incomplete: ${gap}. `, gap.includes("was searched") && further),
    ),
    el("p", "hint", traceparent && ["traceparent ", el("code", {}, traceparent)]),
    asTest(["why", position]),
  ];
}
