// Cuts a file that is too large for one request into bodies of whole records. Only a few parts are in RAM at a time.

import { Problem } from "../api.js";
import { csvStarts, jsonStarts } from "./records.js";

const BODY_LIMIT = 16 << 20;
const PART_BYTES = 2 << 20; // small enough for progress to move
const SAMPLE_RECORDS = 40; // as many as the server looks at to find a header

const encode = (text) => new TextEncoder().encode(text);
const decode = (bytes) => new TextDecoder().decode(bytes);
const [LF, CR, COMMA, SPACE] = encode("\n\r, ");
const NOTHING = new Uint8Array();

function join(first, second) {
  const both = new Uint8Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}

function occurrences(bytes, wanted) {
  let found = 0;
  for (let at = bytes.indexOf(wanted); at >= 0; at = bytes.indexOf(wanted, at + 1)) found++;
  return found;
}

async function encodingOf(file) {
  const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  if (first === 0xff && second === 0xfe) return "utf-16le";
  return first === 0xfe && second === 0xff ? "utf-16be" : "utf-8";
}

/** Tells JSON from CSV by the file's name, or else by how it starts. */
export async function isJSON(file) {
  if (/\.(csv|tsv)$/i.test(file.name)) return false;
  const top = new TextDecoder(await encodingOf(file)).decode(await file.slice(0, 4096).arrayBuffer());
  return /^\s*(\{|\[\s*[{\]])/.test(top);
}

/**
 * Yields {body, progress, fileLine} for each request: the share of the file that is done after it, and the line of the
 * file for a line of the body. The cuts depend only on what precedes them, so a file that is corrected further down
 * starts with the same parts. countRows asks the server how many rows a CSV body has.
 */
export async function* partsOf(file, { json, delimiter, countRows }) {
  if (file.size <= BODY_LIMIT) {
    yield { body: new Uint8Array(await file.arrayBuffer()), progress: 1, fileLine: (line) => line };
    return;
  }
  const source = await openSource(file);
  await source.readAhead(2 * PART_BYTES);
  const format = json ? jsonFormat() : await csvFormat(source.rest, delimiter, countRows);
  let head = NOTHING; // what a part needs in front of its records
  let linesAbove = 0;
  for (let last = false; !last;) {
    const cut = await nextCut(source, format, head, linesAbove);
    last = !cut;
    const records = source.take(last ? source.rest.length : cut.at);
    const headLines = occurrences(head, format.newline);
    const shift = linesAbove - headLines;
    const body = join(head, last ? records : format.close(records, cut));
    yield { body, progress: source.progress(), fileLine: (line) => (line > headLines ? line + shift : line) };
    linesAbove += occurrences(records, format.newline);
    head = last ? NOTHING : format.headAfter(cut);
  }
}

/** Returns the first start of a record beyond a part's length, or nothing if the rest makes one part. */
async function nextCut(source, format, head, linesAbove) {
  // A short last part is avoided, since the server works out a part's decimal mark from its cells.
  for (const wanted of [2 * PART_BYTES, BODY_LIMIT]) {
    await source.readAhead(wanted);
    if (source.rest.length < wanted) return null;
    let previous = 0;
    for (const start of format.starts(join(head, source.rest))) {
      const at = start.at - head.length;
      if (at >= PART_BYTES) return { ...start, at };
      previous = Math.max(at, 0);
    }
    if (wanted < BODY_LIMIT) continue;
    const line = linesAbove + occurrences(source.rest.subarray(0, previous), format.newline) + 1;
    throw new Problem({ line, detail: "the row is too long to send; look for a quote or a bracket that never closes" });
  }
}

/** Reads a file as UTF-8. Bytes that are not valid UTF-8 pass unchanged, so that the server names their line. */
async function openSource(file) {
  const encoding = await encodingOf(file);
  const decoder = new TextDecoder(encoding);
  let read = 0;
  let taken = 0;
  return {
    rest: NOTHING,
    async readAhead(length) {
      while (this.rest.length < length && read < file.size) {
        const block = new Uint8Array(await file.slice(read, read + PART_BYTES).arrayBuffer());
        read += block.length;
        this.rest = join(this.rest, encoding === "utf-8" ? block : encode(decoder.decode(block, { stream: true })));
      }
    },
    take(length) {
      const bytes = this.rest.subarray(0, length);
      this.rest = this.rest.subarray(length);
      taken += length;
      return bytes;
    },
    progress() {
      return (read / file.size) * (taken / (taken + this.rest.length));
    },
  };
}

/** An array that is cut is closed in one part, and opened again in the next. */
const jsonFormat = () => ({
  newline: LF,
  starts: jsonStarts,
  headAfter: (cut) => (cut.inArray ? encode("[") : NOTHING),
  close(records, cut) {
    if (!cut.inArray) return records;
    const last = records.findLastIndex((byte) => byte > SPACE);
    return join(records[last] === COMMA ? records.subarray(0, last) : records, encode("]"));
  },
});

/** Every part of CSV starts with the file's header and any title above it. The rows that the server counts in a sample show where those end. */
async function csvFormat(top, delimiter, countRows) {
  const newline = top.includes(LF) ? LF : CR;
  const delimiters = encode(delimiter === "tab" ? "\t" : delimiter || ",;\t|");
  const starts = (text) => csvStarts(text, newline, delimiters);
  const ends = [];
  let sample = NOTHING;
  let from = 0;
  for (const { at } of starts(top)) {
    const record = top.subarray(from, at);
    const isBlank = /^[\s,;|"]*$/.test(decode(record));
    sample = join(sample, isBlank ? Uint8Array.of(newline) : record); // a blank line keeps the numbering, and is no row
    from = at;
    if (!isBlank && ends.push(at) === SAMPLE_RECORDS) break;
  }
  const head = ends.length > 0 ? top.slice(0, ends.at(-1 - (await countRows(sample)))) : NOTHING;
  return { newline, starts, headAfter: () => head, close: (records) => records };
}
