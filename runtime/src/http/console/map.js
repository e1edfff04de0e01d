// Commands, aggregates, events and what follows them, with live rates and lag.

import { text, variants } from "./api.js";
import { badge, count, el, fill, link, redraw } from "./dom.js";

/** @import {Aggregate, Reaction, Visit} from "./api.js" */
/** @typedef {{node: HTMLElement, figures: HTMLElement}} Card */
/** @typedef {{source: Element, follower: Element, sends: boolean}} Edge */

/** Tells how fast the series grow that start with a prefix, from one reading to the next. */
function speedometer() {
  /** @type {{at: number, lines: string[]}[]} */
  let readings = [];
  return async () => {
    const lines = (await text(["metrics"])).split("\n");
    readings = [...readings.slice(-2), { at: performance.now() / 1000, lines }];
    const [first, last] = [readings[0], readings[readings.length - 1]];
    return (/** @type {string} */ name, labels = "") => {
      const [before, now] = [first, last].map((reading) =>
        reading.lines
          .filter((line) => line.startsWith(`bailiwick_${name}{`) && line.includes(labels))
          .reduce((sum, line) => sum + Number(line.split(" ")[1]), 0),
      );
      return count(now > before ? (now - before) / (last.at - first.at) : 0);
    };
  };
}

/** @param {string} kind @param {Node | string} title @param {import("./dom.js").Child[]} body @returns {Card} */
function card(kind, title, ...body) {
  const figures = el("span", "figures");
  return {
    node: el(
      "article",
      "card",
      el("header", {}, el("b", {}, title), el("span", "kind", kind), figures),
      body,
    ),
    figures,
  };
}

/** @param {Aggregate} outline */
function aggregateCard({ name: aggregate, commands, events, internal }) {
  const command = (/** @type {string} */ name) =>
    internal.includes(name)
      ? el("span", { title: "Only the context itself sends it" }, name)
      : link(name, "send", { aggregate, command: name });
  const flow = el(
    "div",
    "flow",
    el(
      "div",
      "chips",
      el("small", {}, "Commands"),
      variants(commands).map(([name]) => command(name)),
    ),
    el("span", "arrow", "→"),
    el(
      "div",
      "chips emitted",
      el("small", {}, "Events"),
      variants(events).map(([type]) => link(type, "events", { aggregate, type })),
    ),
  );
  return card("aggregate", link(aggregate, "aggregates", { aggregate }), flow);
}

/** @param {Reaction} outline */
function followerCard({ name, kind, follows, reads, sends, every }) {
  const parts = Object.entries({ every: every ? [every] : [], follows, reads, "sends to": sends });
  const words = parts
    .filter(([, names]) => names.length > 0)
    .map(([verb, names]) => `${verb} ${[...new Set(names)].join(", ")}`);
  const isView = kind === "projection";
  return card(
    isView ? "view" : kind,
    isView ? link(name, "views", { view: name }) : name,
    el("p", "hint", words.join(" · ")),
  );
}

/** Joins the cards with curves, and marks those of the card under the pointer. @param {HTMLElement} board @param {Edge[]} edges */
function connect(board, edges) {
  const shape = (/** @type {string} */ tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag);
  const [picture, paths] = [shape("svg"), edges.map(() => shape("path"))];
  fill(picture, paths);
  board.append(picture);
  const draw = () => {
    const origin = board.getBoundingClientRect();
    edges.forEach(({ source, follower, sends }, number) => {
      const [from, to] = [source, follower].map((node) => node.getBoundingClientRect());
      const [x1, x2] = [from.right - origin.left, to.left - origin.left];
      const [y1, y2] = [from, to].map(
        (box) => box.top + box.height / 2 - origin.top + (sends ? 8 : -8),
      );
      const head = sends ? `M${x1 + 6} ${y1 - 4}l-5 4l5 4` : `M${x2 - 6} ${y2 - 4}l5 4l-5 4`;
      paths[number].setAttribute(
        "d",
        `M${x1} ${y1}h8C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2 - 8} ${y2}h8${head}`,
      );
      paths[number].classList.toggle("sends", sends);
    });
  };
  new ResizeObserver(draw).observe(board);
  board.onpointerover = ({ target }) => {
    const over = target instanceof Element && target.closest(".card");
    edges.forEach((edge, number) => {
      paths[number].classList.toggle(
        "faint",
        !!over && over !== edge.source && over !== edge.follower,
      );
    });
  };
}

/** @param {Visit} visit */
export function map({ context, live }) {
  const views = context.views.map((view) => ({
    ...view,
    kind: "projection",
    reads: [],
    sends: [],
    every: null,
  }));
  const outlines = [...context.reactions, ...views];
  const followers = new Map(outlines.map((it) => [`${it.kind} ${it.name}`, followerCard(it)]));
  const sources = new Map(context.aggregates.map((it) => [it.name, aggregateCard(it)]));
  /** @type {Map<string, Card>} */
  const upstreams = new Map();
  const sourceOf = (/** @type {string} */ name) => {
    const [upstream] = name.split(".");
    if (name.includes(".") && !upstreams.has(upstream))
      upstreams.set(upstream, card("upstream", upstream));
    return name.includes(".") ? upstreams.get(upstream) : sources.get(name);
  };
  const edges = outlines.flatMap(({ kind, name, follows, sends }) =>
    [...follows, ...sends].flatMap((other, number) => {
      const [source, follower] = [sourceOf(other)?.node, followers.get(`${kind} ${name}`)?.node];
      return source && follower ? [{ source, follower, sends: number >= follows.length }] : [];
    }),
  );
  const column = (/** @type {Card[]} */ cards) =>
    el(
      "div",
      "column",
      cards.map((it) => it.node),
    );
  const board = el(
    "div",
    "map",
    column([...upstreams.values(), ...sources.values()]),
    column([...followers.values()]),
  );
  connect(board, edges);

  const [tiles, troubles, measure] = [el("div", "tiles"), el("div"), speedometer()];
  live(async ({ head, dead_letters, subscribers }) => {
    const rate = await measure();
    const totals = {
      Events: count(head),
      "Commands a second": rate("commands_total"),
      "Rejections a second": rate("commands_total", 'outcome="rejected"'),
      "Greatest lag": count(Math.max(0, ...subscribers.map((it) => it.lag))),
      "Dead letters": count(dead_letters),
    };
    redraw(tiles, totals, () =>
      Object.entries(totals).map(([name, value]) =>
        el("p", "card", el("small", {}, name), el("b", {}, value)),
      ),
    );
    for (const [name, { figures }] of sources) {
      const [commands, events] = ["commands_total", "events_total"].map((it) =>
        rate(it, `aggregate="${name}"`),
      );
      fill(figures, `${commands} commands/s → ${events} events/s`);
    }
    for (const { kind, name, lag, state } of subscribers) {
      const shown = kind === "upstream" ? upstreams.get(name) : followers.get(`${kind} ${name}`);
      const speed =
        !["process", "upstream"].includes(kind) &&
        `${rate("subscriber_offset", `subscriber="${name}",kind="${kind}"`)}/s · `;
      if (shown)
        fill(shown.figures, speed, kind !== "process" && `lag ${count(lag)}`, badge(state));
    }
    const errors = subscribers
      .filter((it) => it.error)
      .map((it) => `The ${it.kind} ${it.name} is ${it.state}: ${it.error}`);
    redraw(troubles, errors, () => errors.map((error) => el("p", "problem", error)));
  });
  return [
    tiles,
    troubles,
    board,
    el("p", "legend", el("span", {}, "events"), el("span", "sends", "commands")),
  ];
}
