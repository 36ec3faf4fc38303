// Calls the public HTTP interface. Paths are relative, so the console also works below a proxy's prefix.

import { currentKey, signOut } from "./session.js";

const LONGEST_PAGE = 2000;

/** A refusal by the server, or a failure to reach it, which has the code "unreachable". */
export class Problem extends Error {
  constructor({ detail, code, line }) {
    super(detail);
    Object.assign(this, { code, line });
  }
}

async function call(method, path, { query = {}, json, body, headers } = {}) {
  const key = currentKey();
  const parameters = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== ""));
  const response = await fetch(`v1/${path}?${parameters}`, {
    method,
    cache: "no-store",
    headers: { Authorization: `Bearer ${key}`, "Content-Type": "application/json", ...headers },
    body: body ?? JSON.stringify(json),
  }).catch(() => null);
  const reply = await response?.json().catch(() => null);
  if (response?.ok && reply) return reply;
  if (response?.status === 401 && key === currentKey()) signOut("That key has lapsed, was revoked or is mistyped.");
  if (reply?.code) throw new Problem(reply);
  throw new Problem({ code: "unreachable", detail: "Basin did not answer. Check that the server is running." });
}

export const listMemories = async () => (await call("GET", "memories")).memories;

/** Returns the calls on one memory. */
export function memoryAPI(name) {
  const path = `memories/${encodeURIComponent(name)}`;
  const get = (route, query) => call("GET", `${path}/${route}`, { query });
  return {
    get,
    describe: () => call("GET", path),
    create: (settings) => call("PUT", path, { json: settings }),
    sleep: () => call("POST", `${path}/sleep`),
    recall: (rows, query) => call("POST", `${path}/recall`, { json: rows, query: { explain: true, ...query } }),
    send: (route, request) => call("POST", `${path}/${route}`, request),
    nameAttractor: (id, name) => call("PATCH", `${path}/attractors/${id}`, { json: { name } }),

    /** Returns every page of a list. */
    async all(list) {
      const entries = [];
      for (;;) {
        const page = await get(list, { limit: LONGEST_PAGE, offset: entries.length });
        entries.push(...page[list]);
        if (page[list].length === 0 || entries.length >= page.total) return entries;
      }
    },
  };
}
