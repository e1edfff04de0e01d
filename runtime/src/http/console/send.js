// Sends one command.

import { parse, text, variants } from "./api.js";
import {
  badge,
  complaint,
  data,
  el,
  field,
  fill,
  filters,
  input,
  link,
  select,
  streamLink,
} from "./dom.js";
import { choice, editor } from "./form.js";

/** @import {Visit} from "./api.js" */
/**
 * @typedef {{status: number, position: number, version: number, notes?: string[], code: string,
 *   detail: string, events: {type: string, data: unknown}[]}} Outcome
 */

/** @param {Outcome} outcome @param {{aggregate: string, id: string}} stream */
function reply({ status, position, version, events, notes = [], code, detail }, stream) {
  const explained = notes.map((note) => el("p", "hint", note));
  if (status !== 200) {
    const word = status === 409 ? "rejected" : "failed";
    return [
      el("header", {}, badge(word), streamLink(stream)),
      el("p", {}, `${detail} (${code})`),
      ...explained,
    ];
  }
  const emitted = events.map((it, number) =>
    el(
      "p",
      "actions",
      el("b", {}, it.type),
      data(it.data),
      link("Why", "why", { position: position - events.length + number + 1 }),
    ),
  );
  const header = el(
    "header",
    {},
    badge(events.length > 0 ? "accepted" : "no-op"),
    streamLink(stream),
    el("span", "figures", `version ${version}`),
  );
  return [header, ...emitted, ...explained];
}

/** @param {Visit} visit */
export function send({ context, query }) {
  const open = context.aggregates.filter(
    (it) => it.internal.length === 0 || it.internal.length < variants(it.commands).length,
  );
  const target = open.find((it) => it.name === query.aggregate) ?? open[0];
  if (!target) return [el("p", "empty", "This context takes no commands from outside.")];
  const { name: aggregate, commands, internal } = target;
  const allowed = variants(commands).filter(([name]) => !internal.includes(name));
  const command =
    allowed.length > 0 ? choice("Command", allowed, query.command) : editor("Command", commands);
  const id = Object.assign(input("aggregate id", query.id), { required: true });
  const [submit, result] = [
    el("button", "primary", "Send"),
    el("aside", { className: "card", role: "status" }),
  ];
  const form = el("form", "card column", field("Id", id), command.node, el("div", {}, submit));

  // Until a command has an answer, sending it again uses the same key, and so is safe.
  let unanswered = { line: "", key: "" };
  const deliver = async () => {
    const stream = { aggregate, id: id.value };
    const line = `${JSON.stringify(stream).slice(0, -1)},"command":${command.json()}`;
    if (line !== unanswered.line)
      unanswered = { line, key: `console-${crypto.getRandomValues(new Uint32Array(4)).join("-")}` };
    const [body, headers] = [
      `${line},"key":"${unanswered.key}"}`,
      { "content-type": "application/x-ndjson" },
    ];
    const outcome = parse(await text(["commands"], {}, { method: "POST", headers, body }));
    if (outcome.status < 500) unanswered.line = "";
    return reply(outcome, stream);
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    fill(result);
    fill(result, await deliver().catch(complaint));
    submit.disabled = false;
  };
  const chooser = filters(
    "send",
    field(
      "Aggregate",
      select(
        "aggregate",
        open.map((it) => it.name),
        aggregate,
      ),
    ),
  );
  chooser.querySelector("button")?.remove();
  return [chooser, el("div", "split", form, result)];
}
