// The context's HTTP API. Paths are relative, so that a proxy may serve it under a prefix.

/**
 * @typedef {{[tag: string]: any} | string} Shape
 * @typedef {{reads: string[], sends: string[]}} Uses
 * @typedef {{name: string, commands: Shape, events: Shape, internal: string[]}} Aggregate
 * @typedef {{name: string, indexes: string[], follows: string[]}} View
 * @typedef {{name: string, kind: string, follows: string[], every: string?} & Uses} Reaction
 * @typedef {{context: string, aggregates: Aggregate[], views: View[], reactions: Reaction[]}} Description
 * @typedef {{name: string, kind: string, lag: number, state: string, error: string?,
 *   rebuild_lag?: number, last_tick?: string, next_tick?: string}} Subscriber
 * @typedef {{head: number, test_clock: string?, subscribers: Subscriber[], dead_letters: number}} Status
 * @typedef {{position: number, aggregate: string, id: string, version: number, type: string,
 *   time: string, data: unknown, event_id: string, cause: string?, depth: number,
 *   traceparent?: string, tenant?: string, meta?: Record<string, string>}} Recorded
 * @typedef {{number: number, time: string, aggregate: string, id: string, name: string?,
 *   command: string?, code: string?, message: string?, notes: string[], cause: string?,
 *   tenant?: string}} Declined
 * @typedef {Record<string, string | number | null | undefined>} Query
 */

/**
 * What a page is given. `live` runs its task now and then every second, until the page is left.
 * @typedef {{context: Description, links: {title: string, url: string}[],
 *   query: Record<string, string>, live: (task: (status: Status) => unknown) => void}} Visit
 */

export class Problem extends Error {
  /** @param {number} status @param {string} detail */
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

/** @param {Query} query */
export function search(query) {
  const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  const text = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return text && `?${text}`;
}

/** The tenant that the page's address names, or "" for the default one. */
export function currentTenant() {
  return new URL(location.hash.slice(2), "page:/").searchParams.get("tenant") ?? "";
}

/** @param {(string | number)[]} path @param {Query} query @param {RequestInit} options */
export async function text(path, query = {}, options = {}, tenant = currentTenant()) {
  const [headers, token] = [new Headers(options.headers), sessionStorage.getItem("token")];
  if (token) headers.set("authorization", `Bearer ${token}`);
  if (tenant) headers.set("tenant", tenant);
  const url = path.map(encodeURIComponent).join("/") + search(query);
  const response = await fetch(url, { ...options, headers, cache: "no-store" }).catch(() => {
    throw new Problem(0, "The context does not answer.");
  });
  if (response.ok) return response.text();
  const problem = await response.json().catch(() => ({ detail: `HTTP ${response.status}` }));
  throw new Problem(response.status, problem.detail);
}

/** @type {{rawJSON: (source: string) => object, isRawJSON: (value: unknown) => boolean}} */
const exact = /** @type {any} */ (JSON);

/** Reads JSON, and keeps the digits of any number that JavaScript would change. @param {string} json */
export function parse(json) {
  /** @type {(key: string, value: unknown, found?: {source: string}) => unknown} */
  const keep = (_, value, found) =>
    typeof value === "number" && found && String(value) !== found.source
      ? exact.rawJSON(found.source)
      : value;
  return JSON.parse(json, keep);
}

/** @param {unknown} value @returns {value is Record<string, unknown>} */
export function isRecord(value) {
  return (
    typeof value === "object" && value !== null && !Array.isArray(value) && !exact.isRawJSON(value)
  );
}

/** @param {(string | number)[]} path @param {Query} query */
export async function get(path, query = {}) {
  return parse(await text(path, query));
}

/** @param {string[]} path */
export function post(path) {
  return text(path, {}, { method: "POST" });
}

/** An enum's variants, each with the shape of its data. @param {Shape} shape @returns {[string, Shape?][]} */
export function variants(shape) {
  return (typeof shape === "object" && shape.enum) || [];
}
