import { url, useResource } from "../api.js";
import { DAY_MS, HOUR_MS, period, words, zone } from "../format.js";
import { Card, Empty, Heading, IconButton, Segments, Select, Simulated, loaded } from "../parts/basics.js";
import { Icon } from "../parts/icon.js";
import { UNIT, taxonName } from "../parts/values.js";
import { setQuery } from "../route.js";
import { html } from "../view.js";
import { Download } from "./history/download.js";
import { Season } from "./history/season.js";
import { SeriesChart, SeriesTable, Swatch } from "./history/series.js";

const SPANS = [
  ["1", "Day"],
  ["7", "Week"],
  ["30", "Month"],
  ["365", "Year"],
  ["all", "All"],
];
const RESOLUTIONS = [
  ["", "Automatic"],
  ["sample", "Each sample"],
  ["1h", "1 hour"],
  ["3h", "3 hours"],
  ["1d", "Day"],
];
const MOST_TAXA = 4;
const SHORTEST_MS = 3 * HOUR_MS;
const LONGEST_MS = 100 * 365 * DAY_MS;

const usualDays = (series) => (Date.parse(series.end) - Date.parse(series.start) > 1.5 * DAY_MS ? "7" : "1");

function rangeOf(series, query) {
  const [from, to] = [Number(query.from), Number(query.to)];
  if (from < to && Math.max(-from, to) < 3 * LONGEST_MS) return [from, to];
  const [start, end] = [Date.parse(series.start), Date.parse(series.end)];
  return [query.days === "all" ? start : end - (Number(query.days) || usualDays(series)) * DAY_MS, end];
}

/** Up to some five hundred intervals. An imported series may have nothing finer than its own rows. */
function fittingResolution(series, [from, to]) {
  if (to - from > 62 * DAY_MS) return "1d";
  return to - from > 21 * DAY_MS && !series.imported ? "3h" : "sample";
}

function zoom(from, to) {
  const [middle, half] = [(from + to) / 2, Math.min(Math.max(to - from, SHORTEST_MS), LONGEST_MS) / 2];
  setQuery({ from: Math.round(middle - half), to: Math.round(middle + half) });
}

function Zoom({ range: [from, to] }) {
  const span = to - from;
  return html`<div class="row tight">
    <${IconButton} icon="left" label="Earlier" onClick=${() => zoom(from - span / 2, to - span / 2)} />
    <${IconButton} icon="minus" label="Zoom out" onClick=${() => zoom(from - span / 2, to + span / 2)} />
    <${IconButton} icon="plus" label="Zoom in" onClick=${() => zoom(from + span / 4, to - span / 4)} />
    <${IconButton} icon="right" label="Later" onClick=${() => zoom(from + span / 2, to + span / 2)} />
  </div>`;
}

function TaxonPicker({ taxa, offered }) {
  const choose = (chosen) => setQuery({ taxa: chosen.join(",") });
  const others = offered.filter((id) => !taxa.includes(id));
  // The first taxon that is added takes the place of the total, which would dwarf it.
  const add = (id) => choose(String(taxa) === "total" ? [id] : [...taxa, id]);
  return html`<div class="row padded picker">
    ${taxa.map(
      (
        id,
        index,
      ) => html`<button
        key=${id}
        aria-label="Remove ${taxonName(id)}"
        onClick=${() => choose(taxa.filter((other) => other !== id))}
      >
        <${Swatch} index=${index} />${taxonName(id)}<${Icon} name="close" />
      </button>`,
    )}
    ${
      taxa.length < MOST_TAXA &&
      html`<select key=${String(taxa)} aria-label="Add a taxon" onChange=${(event) => add(event.target.value)}>
      <option value="">Add a taxon…</option>
      ${others.map((id) => html`<option value=${id}>${taxonName(id)}</option>`)}
    </select>`
    }
  </div>`;
}

function Explorer({ series, query }) {
  const offered = [...new Set(["total", ...series.taxa, ...(series.imported ? [] : ["unknown"])])];
  const asked = (query.taxa ?? "").split(",").filter((id) => offered.includes(id));
  const taxa = asked.length ? asked.slice(0, MOST_TAXA) : ["total"];
  const range = rangeOf(series, query);
  const resolution = query.resolution || fittingResolution(series, range);
  // The interval that began before the chart's left edge is in it too.
  const [start, end] = [range[0] - (resolution === "1d" ? DAY_MS : 3 * HOUR_MS), range[1]].map((ms) =>
    new Date(ms).toISOString(),
  );
  const shown = { series: series.name, taxon: taxa, resolution, start, end };
  const resource = useResource(url("concentrations", shown), { everyS: 30, allPages: true, keep: true });
  const draw = ({ items }) =>
    query.view === "table"
      ? html`<${SeriesTable} items=${items} taxa=${taxa} />`
      : html`<${SeriesChart} items=${items} taxa=${taxa} range=${range} onZoom=${zoom} />`;
  const actions = html`<${Zoom} range=${range} />
    <${Segments} label="View" value=${query.view ?? ""} options=${[
      ["", "Chart"],
      ["table", "Table"],
    ]} onChoose=${(view) => setQuery({ view })} />`;
  return html`<div class="filters spread">
      <${Segments}
        label="Period"
        value=${query.from ? null : (query.days ?? usualDays(series))}
        options=${SPANS}
        onChoose=${(days) => setQuery({ days, from: null, to: null })}
      />
      <div class="filters inline">
        <${Select}
          label="Resolution"
          value=${query.resolution ?? ""}
          options=${RESOLUTIONS}
          onChoose=${(chosen) => setQuery({ resolution: chosen })}
        />
        <${Download} shown=${shown} simulated=${series.simulated} />
      </div>
    </div>
    <${Card} title="Concentration in ${UNIT}" detail=${period(...range)} actions=${actions}>
      <${TaxonPicker} taxa=${taxa} offered=${offered} />${loaded(resource, draw)}
    <//>`;
}

export function History({ station, stations, query }) {
  const filled = station.series?.filter((one) => one.start && one.taxa.length) ?? [];
  const series = filled.find((one) => one.name === (query.series ?? station.default_series)) ?? filled[0];
  const draw = () =>
    series
      ? html`<${Explorer}
        key=${series.name}
        series=${series}
        query=${query}
      /><${Season} series=${series} query=${query} />`
      : html`<${Card}>
          <${Empty} icon="history" title="No history yet">It begins with the first sample, or with an import.<//>
        <//>`;
  const options = filled.map((one) => [one.name, words(one.name)]);
  return html`<${Heading}
    title="History"
    detail="Times are in ${zone.get()}. A gap is a time with no value, never a zero."
  >
      ${series?.simulated && !station.simulated && html`<${Simulated} />`}
      ${filled.length > 1 && html`<${Select}
        label="Series"
        value=${series.name}
        options=${options}
        onChoose=${(name) => setQuery({ series: name, from: null, to: null })}
      />`}
    <//>
    ${loaded(stations, draw)}`;
}
