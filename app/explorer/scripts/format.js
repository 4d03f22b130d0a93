// Numbers and dates, in the reader's own locale.

export const DAY_MS = 86_400_000;

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const UTC_DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const RELATIVE = new Intl.RelativeTimeFormat("en", { numeric: "auto" });

/**
 * @param {number} count
 * @param {string} one
 */
export function counted(count, one, several = `${one}s`) {
  return `${count.toLocaleString()} ${count === 1 ? one : several}`;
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

/**
 * "3 hours ago" for the last week, and the day for anything else.
 * @param {string} stamp
 */
export function ago(stamp) {
  const minutes = Math.floor((Date.now() - Date.parse(stamp)) / 60_000);
  if (!(minutes >= 0 && minutes < 7 * 24 * 60)) return day(stamp);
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
