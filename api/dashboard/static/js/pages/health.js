import { change, session } from "../api.js";
import { plural, sentence } from "../format.js";
import { Badge, Card, Field, Heading, loaded } from "../parts/basics.js";
import { Ask } from "../parts/dialog.js";
import { Icon } from "../parts/icon.js";
import { verdict } from "../parts/values.js";
import { html } from "../view.js";
import { Devices } from "./health/devices.js";
import { Events } from "./health/events.js";
import { Readings, Vitals } from "./health/readings.js";

const setMode = (mode, reason) => change("PUT", "mode", { mode, reason }, "The station follows in a moment");

const AskMode = ({ mode, label, children }) =>
  html`<${Ask} label=${label} onSubmit=${(form) => setMode(mode, form.reason)}>
    <p>${children}</p>
    <${Field} label="Reason, for the event log" name="reason" maxlength="200" autofocus />
  <//>`;

const Controls = ({ mode }) =>
  html`${mode === "running" && html`<${AskMode} mode="paused" label="Pause">
    No air is measured until you resume. The series will have a gap.
  <//>`}
  ${mode !== "maintenance" && html`<${AskMode} mode="maintenance" label="Maintenance">
    Measuring stops so that you can work on the instrument.
  <//>`}
  ${mode !== "running" && html`<button class="primary" onClick=${() => setMode("running")}>Resume</button>`}`;

const withCode = (text) => text.split("`").map((part, at) => (at % 2 ? html`<code>${part}</code>` : part));

function Verdict({ health }) {
  const { status, conditions, running, model_id: model } = health;
  const summary = [
    running ? "The daemon is running" : "The daemon is not running",
    model ? `model ${model}` : "no model",
    conditions.length ? plural(conditions.length, "condition") : "no faults or warnings",
  ];
  const watched = session.inspect && running && health.mode === "running";
  return html`<${Card} footer=${watched && html`<${Devices} health=${health} />`}>
    <div class="verdict padded ${status}">
      <${Icon} name=${status} />
      <div><h2 aria-live="polite">${verdict(health)}</h2><p class="muted">${summary.join(" · ")}</p></div>
    </div>
    <ul class="reasons" aria-label="Reasons">
      ${conditions.map(
        (condition) => html`<li>
          <${Badge} tone=${condition.severity}>${sentence(condition.severity)}<//>
          <div><strong>${sentence(condition.message)}</strong><p class="muted">${withCode(condition.advice)}</p></div>
        </li>`,
      )}
    </ul>
  <//>`;
}

export function Health({ station, health }) {
  const draw = (found) => html`<${Verdict} health=${found} />
    ${
      session.inspect
        ? html`<${Vitals} readings=${found.readings} /><${Readings} now=${found.readings} /><${Events} />`
        : html`<p class="muted"><a href="/login">Log in</a> to see the readings and the event log.</p>`
    }`;
  return html`<${Heading} title="Health">
      ${session.operator && station.own && health.data && html`<${Controls} mode=${health.data.mode} />`}
    <//>
    ${loaded(health, draw)}`;
}
