// Numbers and dates, in the reader's own locale.

export const DAY_MS = 86_400_000;

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const UTC_DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const UTC_MOMENT = new Intl.DateTimeFormat(undefined, {
  dateStyle: "medium",
  timeStyle: "short",
  timeZone: "UTC",
});
const PERCENT = new Intl.NumberFormat(undefined, { style: "percent", maximumSignificantDigits: 2 });
const RELATIVE = new Intl.RelativeTimeFormat("en", { numeric: "auto" });

/**
 * @param {number} count
 * @param {string} one
 */
export function counted(count, one, several = `${one}s`) {
  return `${count.toLocaleString()} ${count === 1 ? one : several}`;
}

/** @param {number} share */
export function percent(share) {
  return PERCENT.format(share);
}

/**
 * The gateway gives a note that has only a date as midnight in its own zone. This makes it a bare
 * date again.
 * @param {string} stamp
 */
export function withoutMidnight(stamp) {
  return stamp.replace(/T00:00:00(Z|[+-][\d:]+)?$/, "");
}

/**
 * A bare date is a day of the calendar, which no time zone may shift.
 * @param {string} stamp
 */
export function day(stamp) {
  const time = Date.parse(stamp);
  if (Number.isNaN(time)) return stamp;
  return (stamp.includes("T") ? DAY : UTC_DAY).format(time);
}

/** @param {string} stamp */
export function moment(stamp) {
  const time = Date.parse(stamp);
  return stamp.includes("T") && !Number.isNaN(time) ? MOMENT.format(time) : day(stamp);
}

/** @param {string} stamp */
export function inUtc(stamp) {
  const time = Date.parse(stamp);
  return stamp.includes("T") && !Number.isNaN(time) ? `${UTC_MOMENT.format(time)} UTC` : day(stamp);
}

/**
 * "3 hours ago" for a time in the last week, and the day for anything else.
 * @param {string} stamp
 */
export function ago(stamp) {
  const minutes = Math.floor((Date.now() - Date.parse(stamp)) / 60_000);
  if (!(stamp.includes("T") && minutes >= 0 && minutes < 7 * 24 * 60)) return day(stamp);
  if (minutes === 0) return "just now";
  if (minutes < 60) return RELATIVE.format(-minutes, "minute");
  if (minutes < 48 * 60) return RELATIVE.format(-Math.floor(minutes / 60), "hour");
  return RELATIVE.format(-Math.floor(minutes / (24 * 60)), "day");
}

/**
 * A stored name such as `queues_jobs_in`, as words.
 * @param {string} name
 */
export function spaced(name) {
  return name.replaceAll("_", " ");
}
