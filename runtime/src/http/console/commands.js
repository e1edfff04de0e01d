// Sends commands, each under an idempotency key. The browser stores a command and its key until
// its outcome is known, so that the same command gets the same key after a reload, or in another tab.

import { Problem, parse, text } from "./api.js";

/** @typedef {{aggregate: string, id: string, json: string, tenant?: string}} Command */
/** @typedef {{command: Command, key: string, time: string}} Unanswered */
/**
 * @typedef {{status: number, position: number, version: number, notes?: string[], code: string,
 *   detail: string, events: {type: string, data: unknown}[], isRetry: boolean,
 *   reply?: unknown, other_events?: number}} Outcome
 */

/** A proxy may serve several contexts from one origin. */
const PREFIX = `unanswered ${location.pathname} `;

/**
 * This tab's copy of what is stored. Another tab may get an answer that this one never shows.
 * @type {Map<string, Unanswered>}
 */
const seen = new Map();

/** A command as text, by which it is told from others. @param {Command} command */
export function identity({ aggregate, id, json, tenant = "" }) {
  return JSON.stringify([aggregate, id, json, tenant]);
}

/** The commands that may or may not have taken effect, oldest first. */
export function unanswered() {
  for (const [entry, stored] of Object.entries(localStorage)) {
    if (!entry.startsWith(PREFIX)) continue;
    const sent = JSON.parse(stored);
    seen.set(identity(sent.command), sent);
  }
  return [...seen.values()].sort((one, other) => one.time.localeCompare(other.time));
}

/** @param {Command} command */
export function findUnanswered(command) {
  return unanswered().find((it) => identity(it.command) === identity(command));
}

/** @param {Command} command */
export function forget(command) {
  const sent = seen.get(identity(command));
  if (sent) localStorage.removeItem(PREFIX + sent.key);
  seen.delete(identity(command));
}

/** @param {Command} command */
function remember(command) {
  const key = `console-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
  const sent = { command, key, time: new Date().toISOString() };
  localStorage.setItem(PREFIX + key, JSON.stringify(sent));
  seen.set(identity(command), sent);
  return sent;
}

/** @param {Command} command @returns {Promise<Outcome>} */
export async function deliver(command) {
  const earlier = findUnanswered(command);
  const [{ key }, isRetry] = [earlier ?? remember(command), Boolean(earlier)];
  const { aggregate, id, json, tenant = "" } = command;
  const body = `${JSON.stringify({ aggregate, id, key }).slice(0, -1)},"command":${json}}`;
  const headers = { "content-type": "application/x-ndjson" };
  // That this attempt was refused says nothing of an earlier one.
  try {
    const outcome = parse(await text(["commands"], {}, { method: "POST", headers, body }, tenant));
    if (outcome.status < 500 || (!isRetry && outcome.code !== "outcome-unknown")) forget(command);
    return { ...outcome, isRetry };
  } catch (error) {
    const wasRefused = error instanceof Problem && error.status >= 400 && error.status < 500;
    if (wasRefused && !isRetry) forget(command);
    throw error;
  }
}
