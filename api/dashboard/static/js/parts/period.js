// Asking for a period on the station's wall clock.
import { fromWallClock, wallClock, zone } from "../format.js";
import { html, useMemo } from "../view.js";
import { Field } from "./basics.js";

export const periodOf = (form) => ({ start: fromWallClock(form.start), end: fromWallClock(form.end) });

export function PeriodFields({ start, end }) {
  // A sample that arrives while the form is open must not move what it says.
  const first = useMemo(() => [start, end].map((instant) => instant && wallClock(instant)), []);
  return html`<${Field}
    label="From (${zone.get()})"
    name="start"
    type="datetime-local"
    defaultValue=${first[0]}
    required
  />
    <${Field} label="Until" name="end" type="datetime-local" defaultValue=${first[1]} required />`;
}
