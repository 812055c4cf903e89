import { url, useResource } from "../../api.js";
import { MISSING, duration, fixed, moment, percent } from "../../format.js";
import { Card, Empty, Segments, Tile, loaded } from "../../parts/basics.js";
import { Chart } from "../../parts/chart.js";
import { html, useMemo, useState } from "../../view.js";

const LONGEST_SKIP_S = 3600;
const SPANS = [
  [24, "Day"],
  [168, "Week"],
  [720, "Month"],
];
// Reading, title, unit, what it is multiplied by, decimals, and the least that its axis reaches.
const CHARTS = [
  ["flow_l_min", "Flow", "L/min", 1, 1, 1],
  ["lamp", "Lamp", "% of nominal", 100, 0, 100],
  ["focus", "Focus quality", "% of calibration", 100, 0, 100],
  ["unknown_share", "Unknown grains", "% over a day", 100, 1, 10],
  ["latency_s", "Latency", "min to the final value", 1 / 60, 1, 1],
  ["queued_fields", "Queue", "fields", 1, 0, 4],
];

export function Vitals({ readings: now }) {
  const gigabytes = (bytes) => (bytes == null ? MISSING : fixed(bytes / 1e9, bytes < 1e10 ? 1 : 0));
  return html`<div class="tiles">
    <${Tile} label="Data availability" value=${percent(now.availability)}>Of the last day<//>
    ${
      "samples_waiting" in now
        ? html`<${Tile} label="Samples waiting" value=${fixed(now.samples_waiting)}>In the watched folder<//>`
        : html`<${Tile}
          label="Slides left"
          value=${fixed(now.slides_left)}
        >${now.slides_left == null ? "Not reported" : "In the changer"}<//>`
    }
    <${Tile}
      label="Queue"
      value=${fixed(now.queued_fields)}
      unit=${now.queued_fields != null && (now.queued_fields === 1 ? "field" : "fields")}
    >
      Latency ${duration(now.latency_s)}
    <//>
    <${Tile} label="Disk free" value=${gigabytes(now.disk_free_bytes)} unit=${now.disk_free_bytes != null && "GB"}>
      Spool ${gigabytes(now.spool_bytes)} GB
    <//>
  </div>`;
}

/** Readings that were skipped for less than an hour leave no gap. */
function lineOf(past, name, factor) {
  const values = past.values[name];
  const reach = Math.floor(LONGEST_SKIP_S / past.step_s);
  const isRead = (from, to) => values.slice(Math.max(from, 0), to).some((value) => value != null);
  const isSkipped = (at) => values[at] == null && isRead(at - reach, at) && isRead(at, at + reach + 1);
  const kept = [...values.keys()].filter((at) => !isSkipped(at));
  return {
    times: kept.map((at) => Date.parse(past.times[at])),
    lines: [{ values: kept.map((at) => values[at] && values[at] * factor) }],
  };
}

function Reading({ chart: [name, title, unit, factor, decimals, ceiling], past, now }) {
  const { times, lines } = useMemo(() => lineOf(past, name, factor), [past]);
  function readout(index) {
    const value = index == null ? now[name] && now[name] * factor : lines[0].values[index];
    return html`<h3>${title}</h3>
      <span>
        <strong>
          ${fixed(value, decimals)}</strong> <span class="muted">${index == null ? unit : moment(times[index])}
        </span>
      </span>`;
  }
  return html`<${Chart}
    small
    label="${title}, ${unit}"
    range=${[times[0], times.at(-1)]}
    ...${{ times, lines, ceiling, readout }}
  />`;
}

export function Readings({ now }) {
  const [hours, setHours] = useState(24);
  const resource = useResource(url("health/readings", { hours }), { everyS: 30, keep: true });
  function draw(past) {
    const charts = CHARTS.filter(([name]) => name in past.values);
    if (!charts.length)
      return html`<${Empty} icon="health" title="No readings in this period">They are kept while the daemon runs.<//>`;
    return html`<div class="multiples">${charts.map((chart) => html`<${Reading}
      key=${chart[0]}
      ...${{ chart, past, now }}
    />`)}</div>`;
  }
  const actions = html`<${Segments} label="Period" value=${hours} options=${SPANS} onChoose=${setHours} />`;
  return html`<${Card}
    title="Readings"
    detail="A rising share of unknown grains is a sign that the optics or the model have drifted"
    actions=${actions}
  >
    ${loaded(resource, draw)}
  <//>`;
}
