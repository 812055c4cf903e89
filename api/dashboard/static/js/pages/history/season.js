// A year's daily means: a row for each taxon, in the order of their peaks.
import { url, useResource } from "../../api.js";
import { DAY_MS, amount, fromWallClock, isoDay, period } from "../../format.js";
import { Card, Empty, IconButton, loaded } from "../../parts/basics.js";
import { UNIT, taxonName } from "../../parts/values.js";
import { setQuery } from "../../route.js";
import { html, useMemo, useState } from "../../view.js";

const SHADES_FROM = [0, 1, 10, 30, 100, 300, 1000];
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const FEWEST_MONTHS = 3;

const dayOfYear = (date) => (Date.parse(date) - Date.parse(date.slice(0, 4))) / DAY_MS;
const yearOf = (instant) => Number(isoDay(instant).slice(0, 4));

function heatRows(items) {
  const rows = new Map();
  for (const item of items.filter((one) => one.concentration != null)) {
    if (!rows.has(item.taxon)) rows.set(item.taxon, { peak: item, days: [], paths: SHADES_FROM.map(() => "") });
    const [row, day] = [rows.get(item.taxon), dayOfYear(item.date)];
    if (item.concentration > row.peak.concentration) row.peak = item;
    row.days[day] = item;
    row.paths[SHADES_FROM.findLastIndex((from) => item.concentration >= from)] += `M${day} 0h1v1h-1z`;
  }
  const present = [...rows.values()].filter((row) => row.peak.concentration > 0);
  return present.sort((a, b) => a.peak.date.localeCompare(b.peak.date));
}

/** The months that have values, with the days of the year at which they begin and end. */
function monthsOf(items) {
  const dates = items.filter((item) => item.concentration != null).map((item) => new Date(item.date));
  const [year, earliest] = [dates[0].getUTCFullYear(), dates[0].getUTCMonth()];
  const first = Math.min(earliest, 12 - FEWEST_MONTHS);
  const count = Math.max(dates.at(-1).getUTCMonth() + 1 - first, FEWEST_MONTHS);
  const edge = (month) => (Date.UTC(year, month) - Date.UTC(year, 0)) / DAY_MS;
  return Array.from({ length: count }, (_, at) => ({
    name: MONTHS[first + at],
    from: edge(first + at),
    to: edge(first + at + 1),
  }));
}

function zoomTo({ taxon, date }) {
  const middle = Date.parse(fromWallClock(`${date}T00:00`));
  setQuery({ taxa: taxon, from: middle - 3 * DAY_MS, to: middle + 4 * DAY_MS, resolution: null });
  scrollTo(0, 0);
}

function Row({ row, months, onPoint }) {
  const [first, days] = [months[0].from, months.at(-1).to - months[0].from];
  function under(event) {
    const box = event.currentTarget.getBoundingClientRect();
    return row.days[first + Math.floor((days * (event.clientX - box.left)) / box.width)];
  }
  return html`<button
    class="quiet"
    onFocus=${() => onPoint(row.peak)}
    onClick=${() => zoomTo(row.peak)}
  >${taxonName(row.peak.taxon)}</button>
    <svg
      viewBox="${first} 0 ${days} 1"
      preserveAspectRatio="none"
      role="img"
      aria-label="Peak of ${amount(row.peak.concentration)} on ${row.peak.date}"
      onPointerMove=${(event) => onPoint(under(event))}
      onClick=${(event) => under(event) && zoomTo(under(event))}
    >
      ${row.paths.map((path, shade) => html`<path class="shade-${shade}" d=${path} />`)}
    </svg>`;
}

function HeatMap({ items }) {
  const rows = useMemo(() => heatRows(items), [items]);
  const months = useMemo(() => rows.length && monthsOf(items), [items]);
  const [pointed, setPointed] = useState();
  if (!rows.length) {
    const title = items.some((item) => item.concentration != null) ? "No pollen on any day" : "No day has a mean yet";
    return html`<${Empty} icon="history" title=${title}>A day's mean needs most of its hours.<//>`;
  }
  return html`<div class="padded">
    <div class="heat" onPointerLeave=${() => setPointed()}>
      <span />
      <div class="months">
        ${months.map(({ name, from, to }) => html`<span style=${{ flexGrow: to - from }}>
          ${name[0]}<span class="desk">${name.slice(1)}</span>
        </span>`)}
      </div>
      ${rows.map((row) => html`<${Row} key=${row.peak.taxon} row=${row} months=${months} onPoint=${setPointed} />`)}
    </div>
    <div class="row spread note">
      <p class="key">
        <span><i class="missing" />no value</span>
        ${SHADES_FROM.map((from, shade) => html`<span>
          <i class="shade-${shade}" />${from ? `≥ ${from}` : "< 1"}
        </span>`)}
      </p>
      <p aria-live="polite">
        ${pointed && `${taxonName(pointed.taxon)}, ${period(pointed.start, pointed.end)}: ${amount(pointed.concentration)}`}
      </p>
    </div>
  </div>`;
}

export function Season({ series, query }) {
  const [first, last] = [yearOf(series.start), yearOf(Date.parse(series.end) - 1)];
  const year = Math.min(Math.max(Number(query.year) || last, first), last);
  const days = {
    series: series.name,
    resolution: "1d",
    start: `${year}-01-01`,
    end: `${year + 1}-01-01`,
    limit: 50_000,
  };
  const resource = useResource(url("concentrations", days), { everyS: 120, allPages: true });
  const years = html`<${IconButton}
    icon="left"
    label="Previous year"
    disabled=${year <= first}
    onClick=${() => setQuery({ year: year - 1 })}
  />
    <strong>${year}</strong>
    <${IconButton}
      icon="right"
      label="Next year"
      disabled=${year >= last}
      onClick=${() => setQuery({ year: year + 1 })}
    />`;
  return html`<${Card} title="Season" detail="Daily means in ${UNIT}" actions=${years}>
    ${loaded(resource, ({ items }) => html`<${HeatMap} items=${items} />`)}
  <//>`;
}
