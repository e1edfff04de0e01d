// The frame, and the way from an address to its page.

import { aggregates } from "./aggregates.js";
import { get, Problem } from "./api.js";
import { address, complaint, el, field, fill, input, time } from "./dom.js";
import { events } from "./events.js";
import { map } from "./map.js";
import { letters, processes } from "./operate.js";
import { send } from "./send.js";
import { views } from "./views.js";
import { why } from "./why.js";

/** @import {Status, Visit} from "./api.js" */

/** @type {Record<string, [string, (visit: Visit) => Node[] | Promise<Node[]>]>} */
const PAGES = {
  map: ["Map", map],
  events: ["Events", events],
  aggregates: ["Aggregates", aggregates],
  views: ["Views", views],
  processes: ["Processes", processes],
  letters: ["Dead letters", letters],
  send: ["Send a command", send],
  why: ["Why", why],
};

const [menu, alarm, main] = [el("nav"), el("div"), el("main")];
let visits = 0;

/** Opens the same page in another tenant. @param {string} page @param {Visit["query"]} query */
function tenantChooser(page, query) {
  const name = Object.assign(input("tenant", query.tenant), { pattern: "[!-~]{0,128}" });
  name.placeholder = "Default";
  const form = el("form", "tenant", field("Tenant", name));
  form.onsubmit = (event) => {
    event.preventDefault();
    location.hash = address(page, { ...query, after: "", tenant: name.value });
  };
  return form;
}

/** @param {Visit} visit @param {string} current */
function drawMenu({ context, links, query }, current) {
  const parked = el("span", "parked");
  const item = (/** @type {string} */ name) =>
    el(
      "a",
      { href: address(name), ariaCurrent: name === current ? "page" : null },
      PAGES[name][0],
      name === "letters" && parked,
    );
  const others = [
    ...links.filter(({ title }) => title !== context.context),
    { title: "OpenAPI", url: "openapi.json" },
    { title: "Metrics", url: "metrics" },
  ];
  const clock = el("p", "clock");
  fill(
    menu,
    el("p", "brand", el("img", { src: "console/icon.svg", alt: "" }), context.context),
    el(
      "div",
      "pages",
      Object.keys(PAGES)
        .filter((name) => name !== "why")
        .map(item),
    ),
    tenantChooser(current, query),
    el(
      "div",
      "links",
      others.map(({ title, url }) => el("a", { href: url }, title)),
    ),
    clock,
  );
  return (/** @type {Status} */ status) => {
    fill(parked, status.dead_letters > 0 && status.dead_letters);
    fill(
      clock,
      status.test_clock ? ["Test clock at ", time(status.test_clock), " UTC"] : "Times are in UTC",
    );
  };
}

/** @param {Problem} problem */
function askForToken(problem) {
  const token = el("input", { type: "password", name: "token", required: true, pattern: "[!-~]+" });
  const form = el("form", "filters", field("Token", token), el("button", "primary", "Open"));
  form.onsubmit = (event) => {
    event.preventDefault();
    sessionStorage.setItem("token", token.value);
    show();
  };
  const refusal =
    sessionStorage.getItem("token") &&
    complaint(problem.status === 401 ? "That token is not known." : problem);
  fill(
    main,
    el("h1", {}, "This context needs a token"),
    el("p", "hint", "It is kept until this tab is closed."),
    form,
    refusal,
  );
}

/** @param {((status: Status) => unknown)[]} tasks @param {() => boolean} isCurrent */
async function keepLive(tasks, isCurrent) {
  while (isCurrent()) {
    try {
      if (!document.hidden) {
        const status = await get(["status"]);
        await Promise.all(tasks.map((task) => task(status)));
      }
      fill(alarm);
    } catch (error) {
      if (isCurrent()) fill(alarm, complaint(error));
    }
    await new Promise((wake) => setTimeout(wake, 1000));
  }
}

async function show() {
  const number = ++visits;
  const isCurrent = () => number === visits;
  const url = new URL(location.hash.slice(2), "page:/");
  const name = Object.hasOwn(PAGES, url.pathname.slice(1)) ? url.pathname.slice(1) : "map";
  /** @type {((status: Status) => unknown)[]} */
  const tasks = [];
  try {
    const [context, links] = await Promise.all([get(["description"]), get(["links"])]);
    /** @type {Visit} */
    const visit = {
      context,
      links,
      query: Object.fromEntries(url.searchParams),
      live: (task) => tasks.push(task),
    };
    const [title, draw] = PAGES[name];
    const page = await Promise.try(draw, visit).catch((error) => [complaint(error)]);
    if (!isCurrent()) return;
    document.title = `${title} · ${context.context}`;
    visit.live(drawMenu(visit, name));
    fill(main, el("h1", {}, title), page);
    window.scrollTo(0, 0);
    keepLive(tasks, isCurrent);
  } catch (error) {
    if (error instanceof Problem && [401, 403].includes(error.status)) askForToken(error);
    else fill(main, complaint(error));
  }
}

fill(document.body, menu, el("div", "page", alarm, main));
window.addEventListener("hashchange", show);
show();
