// Sends one command.

import { action, pauseActions } from "./actions.js";
import { parse, variants } from "./api.js";
import { deliver, findUnanswered, forget, identity, unanswered } from "./commands.js";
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
  time,
} from "./dom.js";
import { choice, editor } from "./form.js";

/** @import {Visit} from "./api.js" */
/** @import {Command, Outcome, Unanswered} from "./commands.js" */

/** @param {Outcome} outcome @param {Command} stream */
function reply(outcome, stream) {
  const { status, position, version, events, notes = [], code, detail } = outcome;
  const explained = notes.map((note) => el("p", "hint", note));
  if ("reply" in outcome) explained.push(el("p", {}, data(outcome.reply)));
  if (status !== 200) {
    const word = status === 409 ? "rejected" : "failed";
    return [
      el("header", {}, badge(word), streamLink(stream)),
      el("p", {}, `${detail} (${code})`),
      ...explained,
    ];
  }
  const committed = events.length + (outcome.other_events ?? 0);
  const emitted = events.map((it, number) =>
    el(
      "p",
      "actions",
      el("b", {}, it.type),
      data(it.data),
      link("Why", "why", { position: position - committed + number + 1, tenant: stream.tenant }),
    ),
  );
  const header = el(
    "header",
    {},
    badge(committed > 0 ? "accepted" : "no-op"),
    streamLink(stream),
    el("span", "figures", `version ${version}`),
  );
  return [header, ...emitted, ...explained];
}

/** @param {Unanswered} sent @param {Node[]} actions */
function unansweredCard({ command, time: sentAt }, ...actions) {
  return el(
    "article",
    "card",
    el("header", {}, badge("unknown"), streamLink(command), el("span", "figures", time(sentAt))),
    el("p", {}, data(parse(command.json))),
    el("p", "hint", "It may have taken effect. Retry to find out: that cannot apply it twice."),
    el("p", "actions", actions),
  );
}

/** Sends commands, and shows the last outcome and the commands that have none. */
function sender() {
  const [result, open] = [el("aside", { className: "card", role: "status" }), el("div", "column")];
  /** The identities of the commands whose outcomes it has shown. @type {Set<string>} */
  const answered = new Set();
  const listUnanswered = () => {
    const card = (/** @type {Unanswered} */ it) =>
      unansweredCard(
        it,
        action("Retry", () => run(it.command)),
        action("Forget", () => {
          forget(it.command);
          listUnanswered();
        }),
      );
    fill(open, unanswered().map(card));
  };
  const complain = (/** @type {unknown} */ error) => fill(result, complaint(error));
  /** @param {Command} command @returns {Promise<void>} */
  const run = async (command) => {
    fill(result);
    answered.delete(identity(command));
    const outcome = await deliver(command).catch(complain);
    if (outcome) fill(result, reply(outcome, command));
    if (outcome && !findUnanswered(command)) {
      answered.add(identity(command));
      const wasRetried = outcome.isRetry && outcome.status === 200;
      const remark = wasRetried && "It had been sent before, and took effect only once.";
      const again = action("Send it again", () => run(command));
      result.append(el("p", "actions", again, el("span", "hint", remark)));
    }
    listUnanswered();
    pauseActions();
  };
  listUnanswered();
  return { node: el("div", "column", result, open), answered, complain, run };
}

/** @param {Visit} visit */
export function send({ context, query }) {
  const open = context.aggregates.filter(
    ({ commands, internal }) =>
      !(typeof commands === "object" && commands.enum?.length === internal.length),
  );
  const target = open.find((it) => it.name === query.aggregate) ?? open[0];
  if (!target) return [el("p", "empty", "This context takes no commands from outside.")];
  const { name: aggregate, commands, internal } = target;
  const allowed = variants(commands).filter(([name]) => !internal.includes(name));
  const command =
    allowed.length > 0 ? choice("Command", allowed, query.command) : editor("Command", commands);
  const id = Object.assign(input("aggregate id", query.id), { required: true });
  const [submit, remark] = [el("button", "primary", "Send"), el("span", "hint")];
  const footer = el("div", "actions", submit, remark);
  const form = el("form", "card column", field("Id", id), command.node, footer);
  const { node, answered, complain, run } = sender();

  // A form that has not been touched since its answer is not sent again.
  form.oninput = () => {
    answered.clear();
    fill(remark);
  };
  const submitOnce = async () => {
    const entered = { aggregate, id: id.value, json: command.json(), tenant: query.tenant };
    const isSent = answered.has(identity(entered));
    fill(remark, isSent && "This has been sent. For a second one, press “Send it again”.");
    if (!isSent) await run(entered);
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    await submitOnce().catch(complain);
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
  return [chooser, el("div", "split", form, node)];
}
