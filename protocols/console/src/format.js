const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const SHORT = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];

/** The node sends -1 for what it does not know. */
const UNKNOWN = "–";

export function count(number) {
  return number < 0 ? UNKNOWN : COMPACT.format(number);
}

export function several(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

export function bytes(number) {
  const unit = Math.min(UNITS.length - 1, Math.floor(Math.log2(Math.max(1, number)) / 10));
  return number < 0 ? UNKNOWN : `${SHORT.format(number / 1024 ** unit)} ${UNITS[unit]}`;
}

export function time(nanos) {
  return nanos < 1e9
    ? `${(nanos / 1e6).toFixed(nanos < 1e7 ? 1 : 0)} ms`
    : `${SHORT.format(nanos / 1e9)} s`;
}

/** The time of day, and the date too unless it is today. */
export function moment(millis) {
  const then = new Date(millis);
  return then.toDateString() === new Date().toDateString()
    ? then.toLocaleTimeString()
    : then.toLocaleString();
}

export function sum(items, name) {
  return items.reduce((total, item) => total + item[name], 0);
}

export function isOver(query) {
  return query.state !== "RUNNING" && query.state !== "QUEUED";
}
