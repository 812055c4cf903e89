import { url, useResource } from "../../api.js";
import { moment, sentence } from "../../format.js";
import { Badge, Card, Empty, Table, loaded } from "../../parts/basics.js";
import { html, useState } from "../../view.js";

function kind(event) {
  if (event.kind === "cleared") return html`<${Badge} tone="ok">Cleared<//>`;
  if (event.severity === "info") return html`<${Badge}>Note<//>`;
  return html`<${Badge} tone=${event.severity}>${sentence(event.severity)}<//>`;
}

const COLUMNS = [
  ["When", (event) => moment(event.time), "whole narrow"],
  ["Kind", kind, "narrow"],
  [
    "Event",
    (event) => html`${sentence(event.message)} ${event.made_by && html`<span class="muted">· ${event.made_by}</span>`}`,
    "prose",
  ],
];

export function Events() {
  const [before, setBefore] = useState(null);
  const resource = useResource(url("events", { before, limit: 15 }), { everyS: 10, keep: true });
  const actions = html`${before && html`<button onClick=${() => setBefore(null)}>Newest</button>`}
    ${resource.data?.next && html`<button onClick=${() => setBefore(resource.data.items.at(-1).id)}>Older</button>`}`;
  return html`<${Card} title="Event log" actions=${actions}>
    ${loaded(resource, ({ items }) =>
      items.length
        ? html`<${Table} columns=${COLUMNS} rows=${items} />`
        : html`<${Empty} title="Nothing has happened yet" />`,
    )}
  <//>`;
}
