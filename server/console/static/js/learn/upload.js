// Teaches a memory one file, part by part. An upload outlives the page that started it.

import { isJSON, partsOf } from "./parts.js";

const PASSING_FAILURES = ["unreachable", "overloaded", "unavailable", "timeout"];
const RETRY_PAUSES = [500, 1000, 2000, 4000, 8000]; // ms

/** Fires "change" as its counts grow, and once more when its state leaves "running" for "done", "stopped" or "failed". */
export class Upload extends EventTarget {
  state = "running";
  progress = 0;
  learned = 0;
  skipped = 0;
  known = 0; // rows that an earlier upload of the same content taught
  ignored = new Set();
  error = null;
  #stopping = false;

  /** With again, the file is learned even if it was before. */
  constructor(api, file, dialect, again) {
    super();
    this.file = file;
    this.#run(api, dialect, again ? `-${Date.now()}` : "")
      .catch((error) => Object.assign(this, { state: "failed", error }))
      .finally(() => this.dispatchEvent(new Event("change")));
  }

  /** Ends the upload after the part that is under way. */
  stop() {
    this.#stopping = true;
  }

  async #run(api, dialect, salt) {
    const json = await isJSON(this.file);
    const headers = { "Content-Type": json ? "application/json" : "text/csv" };
    const send = (route, body, more) =>
      retrying(() => api.send(route, { body, query: json ? {} : dialect, headers: { ...headers, ...more } }));
    const countRows = async (body) => (await send("recall", body)).answers.length;
    let index = 0;
    for await (const part of partsOf(this.file, { json, delimiter: dialect.delimiter, countRows })) {
      if (this.#stopping) break;
      // The key depends on the content, so a file that is dropped again carries on where it stopped.
      const key = `console-${index++}-${fingerprint(part.body)}${salt}`;
      const reply = await send("learn", part.body, { "Idempotency-Key": key }).catch(async (error) => {
        // The same text was learned before, under another dialect.
        if (error.code === "key_reused") return { replayed: true, learned: await countRows(part.body) };
        error.line &&= part.fileLine(error.line);
        throw error;
      });
      this[reply.replayed ? "known" : "learned"] += reply.learned;
      this.skipped += reply.skipped ?? 0;
      reply.ignored?.forEach((field) => this.ignored.add(field));
      this.progress = part.progress;
      this.dispatchEvent(new Event("change"));
    }
    this.state = this.progress < 1 ? "stopped" : "done";
  }
}

async function retrying(call) {
  for (const pause of RETRY_PAUSES) {
    try {
      return await call();
    } catch (error) {
      if (!PASSING_FAILURES.includes(error.code)) throw error;
    }
    await new Promise((resume) => setTimeout(resume, pause));
  }
  return call();
}

/** FNV-1a with the length. Browsers hash only for secure origins. */
function fingerprint(bytes) {
  let hash = 0x811c9dc5;
  for (let i = 0; i < bytes.length; i++) hash = Math.imul(hash ^ bytes[i], 0x01000193);
  return `${bytes.length}-${hash >>> 0}`;
}
