// Numbers, times and names as people read them. Times are in the station's zone, whatever the browser's.
import { signal } from "./signal.js";

export const MISSING = "–";
export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;
export const zone = signal("UTC");

const formats = new Map();
function inZone(options) {
  return (instant) => {
    const key = zone.get() + JSON.stringify(options);
    if (!formats.has(key)) formats.set(key, new Intl.DateTimeFormat("en-GB", { timeZone: zone.get(), ...options }));
    return instant == null ? MISSING : formats.get(key).format(new Date(instant));
  };
}

const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
export const time = inZone(CLOCK);
export const day = inZone({ day: "numeric", month: "short" });
export const date = inZone({ day: "numeric", month: "short", year: "numeric" });
export const month = inZone({ month: "short", year: "numeric" });
const digits = inZone({ day: "2-digit", month: "2-digit", year: "numeric" });
export const moment = (instant) => (instant == null ? MISSING : `${day(instant)}, ${time(instant)}`);
export const isoDay = (instant) => digits(instant).split("/").reverse().join("-");

export function period(start, end) {
  const oneDay = isoDay(start) === isoDay(new Date(end) - 1);
  if (time(start) === "00:00" && time(end) === "00:00") {
    return oneDay ? date(start) : `${day(start)} – ${date(new Date(end) - 1)}`;
  }
  return oneDay ? `${moment(start)}–${time(end)}` : `${moment(start)} – ${moment(end)}`;
}

/** What the station's wall clock shows at an instant, as a date and time field takes it. */
export const wallClock = (instant) => `${isoDay(instant)}T${time(instant)}`;

/** The instant at which the station's wall clock shows `text`. */
export function fromWallClock(text) {
  const shown = Date.parse(`${text}Z`);
  const closer = (guess) => guess + shown - Date.parse(`${wallClock(guess)}Z`);
  return new Date(closer(closer(shown))).toISOString();
}

export const fixed = (value, decimals = 0) =>
  value == null
    ? MISSING
    : value.toLocaleString("en-GB", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
export const amount = (value) => (value > 0 && value < 0.05 ? "<0.1" : fixed(value, value > 0 && value < 9.95 ? 1 : 0));
export const percent = (share, decimals = 0) => (share == null ? MISSING : `${fixed(100 * share, decimals)} %`);
export const plural = (count, word) => `${fixed(count)} ${word}${count === 1 ? "" : "s"}`;

export function duration(seconds) {
  if (seconds == null) return MISSING;
  if (seconds < 90) return `${fixed(seconds)} s`;
  if (seconds < 90 * 60) return `${fixed(seconds / 60)} min`;
  return seconds < 48 * 3600 ? `${fixed(seconds / 3600)} h` : `${fixed(seconds / 86400)} days`;
}

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
/** `alnus_viridis` as "Alnus viridis". */
export const words = (id) => (id == null ? MISSING : sentence(id.replaceAll("_", " ")));
