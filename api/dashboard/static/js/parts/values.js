// How a concentration and its standing are shown, wherever it appears.
import { MISSING, amount, duration, words } from "../format.js";
import { html } from "../view.js";
import { Badge } from "./basics.js";

export const UNIT = "grains/m³";
export const taxonName = (id) => (id === "total" ? "Total pollen" : words(id));
export const interval = ({ lower, upper }) =>
  lower == null ? MISSING : upper == null ? `${amount(lower)} or more` : `${amount(lower)}–${amount(upper)}`;
export const totalOf = (current) => current.groups.find((group) => group.taxon === "total");
/** An overloaded sample hides some of its grains, so its value is a lower bound. */
export const reading = (value, flags) =>
  `${value?.concentration != null && flags.includes("overloaded") ? "≥\u00a0" : ""}${amount(value?.concentration)}`;

/** The taxon with the highest load level, or failing that the highest concentration. */
export function leading(current, levels) {
  const rank = (value) => levels.indexOf(value.level);
  const present = current.values.filter((value) => value.concentration > 0 || value.mean_24h > 0);
  return present.sort((a, b) => rank(b) - rank(a) || b.concentration - a.concentration)[0];
}

export function Level({ level, levels }) {
  if (!level) return html`<span class="muted">${MISSING}</span>`;
  const steps = levels.filter((name) => name !== "none");
  const rank = steps.indexOf(level) + 1;
  return html`<span class="level level-${Math.ceil((4 * rank) / steps.length)}">
    <span aria-hidden="true">
      ${steps.map((_, step) => html`<i class=${step < rank ? "on" : ""} />`)}
    </span>${words(level)}
  </span>`;
}

export const age = (current) => (current.age_seconds == null ? MISSING : duration(current.age_seconds));

// Every scan begins with these, so they are worth a warning only once it has ended.
const WHILE_SCANNING = ["no_area_analysed", "low_volume"];

/** Of `/current`, or of a sample. */
export function Standing({ of: { end, stale, provisional, flags } }) {
  const shown = flags.filter((flag) => !(provisional && WHILE_SCANNING.includes(flag)));
  return html`${end && stale && html`<${Badge} tone="fault" icon="clock" title="A sample has been missed">Stale<//>`}
    ${provisional && html`<${Badge} icon="clock" title="The sample is still being scanned">Provisional<//>`}
    ${shown.map((flag) => html`<${Badge} tone=${flag === "checked" ? "ok" : "warning"}>${words(flag)}<//>`)}`;
}

const MODES = { paused: "Paused", maintenance: "In maintenance" };
const VERDICTS = { ok: "All is well", warning: "Needs attention", fault: "Fault" };
export const verdict = ({ status, mode }) => (status !== "fault" && MODES[mode]) || VERDICTS[status];
