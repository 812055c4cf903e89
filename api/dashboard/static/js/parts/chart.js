// A chart over time, on uPlot. A null is a gap: no line is drawn across it.
import { DAY_MS, day, month, time, zone } from "../format.js";
import { signal } from "../signal.js";
import { html, useLayoutEffect, useRef, useState } from "../view.js";

export const DASHES = [[], [7, 4], [2, 3], [9, 3, 2, 3]];
/** A canvas does not follow the style sheet, so it is drawn again when this changes. */
export const themeChanged = signal({});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => themeChanged.set({}));
document.fonts.ready.then(() => themeChanged.set({}));

function colour(element, name, opacity = 1) {
  element.style.color = `var(--${name})`;
  return getComputedStyle(element).color.replace(")", `, ${opacity})`);
}

function timeLabels(plot, ticks, axis, space, step) {
  if (step >= 28 * DAY_MS) return ticks.map(month);
  return ticks.map((tick) => (step >= DAY_MS || time(tick) === "00:00" ? day(tick) : time(tick)));
}

function axes(element) {
  const shared = { stroke: colour(element, "muted"), font: "11px Inter, sans-serif", ticks: { show: false }, gap: 6 };
  const labels = (plot, ticks) => ticks.map((tick) => tick?.toLocaleString("en-GB"));
  return [
    { ...shared, size: 28, space: 72, grid: { show: false }, values: timeLabels },
    { ...shared, size: 48, space: 36, grid: { stroke: colour(element, "line"), width: 1 }, values: labels },
  ];
}

const isolated = (plot, series) =>
  plot.data[series].flatMap((value, at, all) =>
    value != null && all[at - 1] == null && all[at + 1] == null ? at : [],
  );

/** Each line is three of uPlot's series: its value, and the two edges of its band. */
function seriesOf(element, index) {
  const stroke = colour(element, `series-${index + 1}`);
  const edge = { stroke: "transparent", points: { show: false } };
  const dash = DASHES[index].map((length) => length * devicePixelRatio);
  return [{ stroke, dash, width: 1.6, points: { show: false, filter: isolated, size: 5, fill: stroke } }, edge, edge];
}

function createPlot(element, count, latest, onCursor) {
  const indices = [...Array(count).keys()];
  function onSelect(plot) {
    const { left, width } = plot.select;
    plot.setSelect({ width: 0, height: 0 }, false);
    if (width > 8) latest.current.onZoom(plot.posToVal(left, "x"), plot.posToVal(left + width, "x"));
  }
  const options = {
    width: element.clientWidth,
    height: element.clientHeight,
    ms: 1,
    padding: [10, 20, 0, 0],
    tzDate: (instant) => uPlot.tzDate(new Date(instant), zone.get()),
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: Boolean(latest.current.onZoom), setScale: false } },
    scales: {
      x: { range: () => latest.current.range },
      y: { range: (plot, least, most) => [0, Math.max(most * 1.08, latest.current.ceiling)] },
    },
    axes: axes(element),
    series: [{}, ...indices.flatMap((index) => seriesOf(element, index))],
    bands: indices.map((i) => ({ series: [3 * i + 3, 3 * i + 2], fill: colour(element, `series-${i + 1}`, 0.16) })),
    hooks: { setSelect: [onSelect], setCursor: [(plot) => onCursor(plot.cursor.idx)] },
  };
  return new uPlot(options, null, element);
}

/**
 * `lines` are `{values, lower, upper}`, each as long as `times`. `readout(index)` words the point under the
 * cursor, which the arrow keys move too, by `stride` points.
 */
export function Chart({ label, times, lines, range, ceiling = 1, small, stride = 1, readout, onZoom }) {
  const [element, plot, latest] = [useRef(), useRef(), useRef()];
  const [cursor, setCursor] = useState(null);
  const theme = themeChanged.use();
  latest.current = { range, ceiling, onZoom };

  useLayoutEffect(() => {
    const box = element.current;
    const created = (plot.current = createPlot(box, lines.length, latest, setCursor));
    const observer = new ResizeObserver(() => created.setSize({ width: box.clientWidth, height: box.clientHeight }));
    observer.observe(box);
    return () => {
      observer.disconnect();
      created.destroy();
    };
  }, [lines.length, theme]);

  useLayoutEffect(() => {
    const none = times.map(() => null);
    plot.current.setData([times, ...lines.flatMap((line) => [line.values, line.lower ?? none, line.upper ?? none])]);
  }, [times, lines, theme, ...range]);

  function onKey(event) {
    const step = { ArrowLeft: -stride, ArrowRight: stride }[event.key];
    if (!step || !times.length) return;
    event.preventDefault();
    const next = Math.min(Math.max((cursor ?? times.length) + step, 0), times.length - 1);
    plot.current.setCursor({ left: plot.current.valToPos(times[next], "x"), top: 1 });
    setCursor(next);
  }

  return html`<figure class="chart ${small ? "small" : ""}">
    <figcaption aria-live="polite">${readout(cursor < times.length ? cursor : null)}</figcaption>
    <div ref=${element} class="plot" tabindex="0" role="img" aria-label=${label} onKeyDown=${onKey}></div>
  </figure>`;
}
