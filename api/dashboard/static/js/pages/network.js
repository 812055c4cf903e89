import { useResource } from "../api.js";
import { MISSING, fixed } from "../format.js";
import { Badge, Card, Heading, Simulated, Table, Tile, loaded } from "../parts/basics.js";
import { Standing, UNIT, age, leading, reading, taxonName, totalOf, verdict } from "../parts/values.js";
import { href, queryString } from "../route.js";
import { html } from "../view.js";

const POLL_S = 15;

function Verdict({ id }) {
  const { data } = useResource(`/api/v1/health${queryString({ station: id })}`, { everyS: 2 * POLL_S });
  if (!data) return MISSING;
  return html`<a
    href=${href("health", { station: id })}
    title=${data.conditions[0]?.message}
  ><${Badge} tone=${data.status}>${verdict(data)}<//></a>`;
}

function Highest({ current }) {
  const first = leading(current, []);
  return first ? html`${taxonName(first.taxon)} <span class="muted">${reading(first, current.flags)}</span>` : MISSING;
}

const columns = (nameOf) => [
  [
    "Station",
    (current) =>
      html`<a href=${href("now", { station: current.station })}>
        ${nameOf(current.station)} <span class="note common">${current.station}</span>
      </a>`,
  ],
  ["Health", (current) => html`<${Verdict} id=${current.station} />`],
  [UNIT, (current) => html`<strong class="reading">${reading(totalOf(current), current.flags)}</strong>`, "number"],
  ["Most abundant", (current) => html`<${Highest} current=${current} />`, "desk apart"],
  ["Age", age, "number desk"],
  [
    "Data",
    (current) =>
      html`<div class="row">${current.simulated && html`<${Simulated} />`}<${Standing} of=${current} /></div>`,
    "apart",
  ],
];

export function Network({ stations }) {
  const resource = useResource("/api/v1/network", { everyS: POLL_S });
  const nameOf = (id) => stations.data?.items.find((one) => one.id === id)?.name ?? id;
  function draw({ items }) {
    const fresh = items.filter((current) => !current.stale && totalOf(current)?.concentration != null);
    const [highest] = fresh.toSorted((a, b) => totalOf(b).concentration - totalOf(a).concentration);
    return html`<div class="tiles">
        <${Tile} label="Stations" value=${fixed(items.length)}>In this database<//>
        <${Tile} label="Reporting" value=${fixed(fresh.length)}>With a current value<//>
        <${Tile}
          label="Not reporting"
          value=${fixed(items.length - fresh.length)}
        >Stale, or with no value<//>
        <${Tile}
          label="Highest total"
          value=${reading(highest && totalOf(highest), highest?.flags)}
          unit=${highest && UNIT}
        >
          ${highest && `${nameOf(highest.station)}${highest.simulated ? " (simulated)" : ""}`}
        <//>
      </div>
      <${Card} title="Total pollen by station"><${Table} columns=${columns(nameOf)} rows=${items} /><//>`;
  }
  return html`<${Heading}
    title="Network"
    detail="Every station that writes to this database."
  />${loaded(resource, draw)}`;
}
