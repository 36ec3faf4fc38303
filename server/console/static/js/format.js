// Turns values into short text.

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const precise = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const short = new Intl.NumberFormat("en", { notation: "compact" });
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const relative = new Intl.RelativeTimeFormat("en");

export const integer = (n) => whole.format(n);
export const compact = (n) => short.format(n);
export const count = (n, one, many = `${one}s`) => `${integer(n)} ${Math.round(n) === 1 ? one : many}`;
export const moment = (time) => calendar.format(new Date(time));
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const words = (name) => name.replaceAll("_", " ");
export const clip = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

export function number(x) {
  const size = Math.abs(x);
  if (size >= 1e9 || (size > 0 && size < 1e-4)) return x.toExponential(2);
  return size >= 1000 ? integer(x) : precise.format(x);
}

/** Rounds a share, but never to all or nothing unless it is exactly that. */
export function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share > 0.999 && share < 1) return ">99.9%";
  const nearAnEnd = (share > 0 && share < 0.095) || (share > 0.99 && share < 1);
  return `${(100 * share).toFixed(nearAnEnd ? 1 : 0)}%`;
}

export function bytes(n) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const step = Math.min(Math.floor(Math.log2(Math.max(n, 1)) / 10), units.length - 1);
  const size = n / 1024 ** step;
  return `${size.toFixed(step > 0 && size < 10 ? 1 : 0)} ${units[step]}`;
}

export const duration = (seconds) => (seconds < 1 ? `${Math.ceil(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`);

export function fromNow(time) {
  const minutes = (new Date(time) - Date.now()) / 60_000;
  if (Math.abs(minutes) < 1) return minutes > 0 ? "in a moment" : "just now";
  if (Math.abs(minutes) < 60) return relative.format(Math.round(minutes), "minute");
  if (Math.abs(minutes) < 48 * 60) return relative.format(Math.round(minutes / 60), "hour");
  return relative.format(Math.round(minutes / 60 / 24), "day");
}

/** Returns about the wanted number of round values from low to high, to mark on an axis. */
export function ticks(low, high, wanted) {
  const rough = (high - low) / wanted;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.75);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}
