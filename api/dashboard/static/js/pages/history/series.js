import { period, words } from "../../format.js";
import { Table } from "../../parts/basics.js";
import { Chart, DASHES } from "../../parts/chart.js";
import { interval, reading, taxonName } from "../../parts/values.js";
import { html, useMemo } from "../../view.js";

const TABLE_ROWS = 200;
// The interval of an overloaded sample has no upper end, so its band rises above all else.
const OPEN_TOP = 1.15;

function byInterval(items) {
  const rows = new Map();
  for (const item of items) {
    if (!rows.has(item.start)) rows.set(item.start, { ...item, cells: {} });
    rows.get(item.start).cells[item.taxon] = item;
  }
  return [...rows.values()];
}

/** A value holds for its whole interval, so it is two points. An empty point breaks the line at a gap. */
function steps(rows, taxa) {
  const points = rows.flatMap((row, at) => {
    const [start, end] = [Date.parse(row.start), Date.parse(row.end)];
    const gap = rows[at + 1] && rows[at + 1].start !== row.end;
    return [{ time: start, row }, { time: end - 2, row }, ...(gap ? [{ time: end - 1 }] : [])];
  });
  const column = (taxon, term) => points.map(({ row }) => row?.cells[taxon]?.[term] ?? null);
  const cells = rows.flatMap((row) => Object.values(row.cells));
  const top = OPEN_TOP * cells.reduce((most, item) => Math.max(most, item.upper ?? item.concentration), 0);
  const lines = taxa.map((id) => {
    const lower = column(id, "lower");
    const upper = column(id, "upper").map((value, at) => value ?? (lower[at] == null ? null : top));
    return { values: column(id, "concentration"), lower, upper };
  });
  return { points, times: points.map((point) => point.time), lines };
}

export const Swatch = ({ index }) =>
  html`<svg class="swatch series-${index + 1}" viewBox="0 0 22 8" aria-hidden="true">
    <path d="M0 4H22" stroke-dasharray=${DASHES[index].join(" ")} />
  </svg>`;

const remarks = (row) => [...(row.provisional ? ["provisional"] : []), ...row.flags].map(words).join(", ");
const cell = (item) =>
  item?.concentration == null
    ? "no value"
    : html`<strong>${reading(item, item.flags)}</strong> ${item.lower != null && html`<span class="muted">(${interval(item)})</span>`}`;

export function SeriesChart({ items, taxa, range, onZoom }) {
  const { points, times, lines } = useMemo(() => steps(byInterval(items), taxa), [items, String(taxa)]);
  function readout(index) {
    const row = points[index]?.row;
    const open = items.some((item) => item.lower != null && item.upper == null) ? ", open at the top if overloaded" : "";
    const shaded = items.some((item) => item.lower != null) && `Shaded: the 95 % interval${open}.`;
    if (!row)
      return html`<span class="muted">${shaded}<span class="desk"> Drag across the chart to zoom.</span></span>`;
    return html`<span>${period(row.start, row.end)}</span>
      ${taxa.map((id, at) => html`<span><${Swatch} index=${at} /> ${cell(row.cells[id])}</span>`)}
      <span class="muted">${remarks(row)}</span>`;
  }
  const label = `Concentration of ${taxa.map(taxonName).join(", ")}. The arrow keys read its values.`;
  return html`<${Chart} stride=${2} ...${{ label, times, lines, range, readout, onZoom }} />`;
}

export function SeriesTable({ items, taxa }) {
  const rows = byInterval(items).reverse();
  const columns = [
    ["Interval", (row) => period(row.start, row.end), "whole"],
    ...taxa.map((id) => [taxonName(id), (row) => cell(row.cells[id]), "number"]),
    ["Remarks", remarks, "apart"],
  ];
  return html`<div class="tall" tabindex="0"><${Table} columns=${columns} rows=${rows.slice(0, TABLE_ROWS)} /></div>
    ${rows.length > TABLE_ROWS && html`<p class="note padded">
      These are the last ${TABLE_ROWS}. The download has all.
    </p>`}`;
}
