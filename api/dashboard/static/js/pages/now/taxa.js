import { url, useResource } from "../../api.js";
import { DAY_MS, MISSING, sentence } from "../../format.js";
import { Card, Table } from "../../parts/basics.js";
import { Icon } from "../../parts/icon.js";
import { Level, UNIT, interval, reading, taxonName } from "../../parts/values.js";
import { href } from "../../route.js";
import { html, useState } from "../../view.js";

const TREND_SAMPLES = 3;
const AT_FIRST = 10;
const EARLIER_S = 30;

// An overloaded sample is only a lower bound. An imported value has no interval at all.
const isKnown = (item) => item.concentration != null && (item.upper != null || item.lower == null);

/** The last three samples against the three before. A difference within the counting error is no trend. */
function trend(items) {
  const last = items.slice(-2 * TREND_SAMPLES);
  const half = last.length >> 1;
  const unbroken = last.every((item, at) => isKnown(item) && (!at || last[at - 1].end === item.start));
  if (!half || !unbroken) return null;
  const sum = (part, term) => part.reduce((total, item) => total + term(item), 0);
  const [earlier, later] = [last.slice(-2 * half, -half), last.slice(-half)];
  const rise = sum(later, (item) => item.concentration) - sum(earlier, (item) => item.concentration);
  const margin = Math.sqrt(sum([...earlier, ...later], (item) => ((item.upper - item.lower) / 2) ** 2));
  return Math.abs(rise) <= margin ? "steady" : rise > 0 ? "rising" : "falling";
}

function Trend({ items }) {
  const way = trend(items);
  if (!way) return html`<span class="muted">${MISSING}</span>`;
  return html`<span class="trend ${way}"><${Icon} name=${way} /><span>${sentence(way)}</span></span>`;
}

/** A bar for each sample. A zero keeps a sliver, so that only what is missing is blank. */
function Bars({ items, end }) {
  const most = Math.max(...items.map((item) => item.concentration), 1);
  const x = (instant) => 120 + (120 * (Date.parse(instant) - end)) / DAY_MS;
  const bar = (item) => {
    const width = x(item.end) - x(item.start);
    return `M${x(item.start)} 24h${0.78 * width}v${-1 - (22 * item.concentration) / most}h${-0.78 * width}z`;
  };
  const path = items
    .filter((item) => item.concentration != null)
    .map(bar)
    .join("");
  return html`<svg
    class="bars"
    viewBox="0 0 120 24"
    preserveAspectRatio="none"
    aria-hidden="true"
  ><path d=${path} /></svg>`;
}

export function Taxa({ current, taxa }) {
  const [all, setAll] = useState(false);
  const end = Date.parse(current.end);
  const span = { start: new Date(Math.min(end - DAY_MS, Date.parse(current.start) - 1000)).toISOString(), end: current.start };
  const resource = useResource(url("concentrations", span), { everyS: EARLIER_S, allPages: true, keep: true });
  const earlier = (resource.data?.items ?? []).filter((item) => Date.parse(item.start) < Date.parse(current.start));
  // The newest sample is taken from `current`, so that a row's last bar and its trend always agree with its number.
  const itemsOf = (value) => [
    ...earlier.filter((item) => item.taxon === value.taxon),
    { ...value, start: current.start, end: current.end },
  ];
  const english = (value) => taxa?.items.find((taxon) => taxon.id === value.taxon)?.english;
  const count = (value) => itemsOf(value).reduce((sum, item) => sum + item.count, 0);
  const rows = current.values.toSorted((a, b) => b.concentration - a.concentration || count(b) - count(a));
  const shown = Math.max(AT_FIRST, rows.filter((value) => value.concentration > 0).length);

  const name = (value) => html`<a href=${href("history", { taxa: value.taxon })}>${taxonName(value.taxon)}</a>
    <span class="note common">${english(value)}</span>`;
  const concentration = (value) => html`<strong class="reading">${reading(value, current.flags)}</strong>
    <span class="note interval phone">${value.lower != null && interval(value)}</span>`;
  const columns = [
    ["Taxon", name, "whole"],
    [UNIT, concentration, "number"],
    ["95 % interval", (value) => html`<span class="muted">${interval(value)}</span>`, "number desk"],
    [
      "Level",
      (value) =>
        html`<span title="24-hour mean: ${reading({ concentration: value.mean_24h }, current.flags_24h)} ${UNIT}"><${Level}
          level=${value.level}
          levels=${taxa?.levels ?? []}
        /></span>`,
      "apart",
    ],
    ["Last 24 h", (value) => html`<${Bars} items=${itemsOf(value)} end=${end} />`, "desk"],
    ["Trend", (value) => html`<${Trend} items=${itemsOf(value)} />`],
  ];
  const toggle =
    rows.length > shown &&
    html`<button class="quiet" onClick=${() => setAll(!all)}>
      ${all ? "Show fewer" : `Show all ${rows.length}`}
    </button>`;
  return html`<${Card}
    title="Concentrations"
    actions=${toggle}
    footer="Levels (${current.level_scheme}) need most of the last 24 hours. Trends set three samples against the three before."
  >
    <${Table} columns=${columns} rows=${all ? rows : rows.slice(0, shown)} />
  <//>`;
}
