import { LIVE_S, session, url, useResource } from "../api.js";
import { MISSING, amount, fixed, period, plural, sentence, zone } from "../format.js";
import { Card, Empty, Heading, Notice, Tile, loaded } from "../parts/basics.js";
import { Icon } from "../parts/icon.js";
import {
  Level,
  Standing,
  UNIT,
  age,
  interval,
  leading,
  reading,
  taxonName,
  totalOf,
  verdict,
} from "../parts/values.js";
import { href } from "../route.js";
import { html } from "../view.js";
import { LatestField } from "./now/field.js";
import { Taxa } from "./now/taxa.js";

function Tiles({ current, levels, health }) {
  const [total, first] = [totalOf(current), leading(current, levels)];
  const measured = total?.concentration != null;
  const state =
    health &&
    html`<a
      class="state ${health.status}"
      href=${href("health")}
    ><${Icon} name=${health.status} />${verdict(health)}</a>`;
  return html`<div class="tiles">
    <${Tile} label="Total pollen" value=${reading(total, current.flags)} unit=${measured && UNIT}>
      ${measured ? `${interval(total)}, from ${plural(total.count, "grain")}` : "No value"}
    <//>
    <${Tile} label="Highest load" value=${first ? taxonName(first.taxon) : measured ? "None" : MISSING}>
      ${first?.level ? html`<${Level} level=${first.level} levels=${levels} />` : first && `${amount(first.concentration)} ${UNIT}`}
    <//>
    <${Tile} label="Age of the data" value=${age(current)}>
      ${current.analysed_volume_m3 != null && `${fixed(1000 * current.analysed_volume_m3, 1)} L of air analysed`}
    <//>
    <${Tile} label="Station" value=${state ?? MISSING}>
      ${health && (health.conditions.length ? plural(health.conditions.length, "condition") : "Measuring")}
    <//>
  </div>`;
}

function NoValues({ health, station }) {
  if (health?.running && !health.model_id) {
    const action = station.own && html`<a class="button primary" href=${href("learning")}>Label particles</a>`;
    return html`<${Empty} icon="learning" title="This station has no model yet" action=${action}>
      It keeps its particles, but publishes no taxon until it has learnt them.
    <//>`;
  }
  return html`<${Empty} icon="clock" title="No values yet">They appear while the first sample is being scanned.<//>`;
}

export function Now({ station, health: { data: health } }) {
  const resource = useResource(url("current"), { everyS: LIVE_S });
  const taxa = useResource(url("taxa")).data;
  const latest = resource.data;
  const fault = health?.conditions.find((condition) => condition.severity === "fault");
  const draw = (current) => html`
    ${current.end && current.stale && html`<${Notice} tone="warning">
      <strong>These values are ${age(current)} old.</strong> They do not tell what is in the air now.
    <//>`}
    <${Tiles} current=${current} levels=${taxa?.levels ?? []} health=${health} />
    <div class=${session.inspect ? "split" : "stack"}>
      ${current.values.length ? html`<${Taxa} current=${current} taxa=${taxa} />` : html`<${Card}><${NoValues} ...${{ health, station }} /><//>`}
      ${session.inspect && html`<${LatestField} station=${station} />`}
    </div>`;
  return html`<${Heading}
    title="Now"
    detail=${latest?.end && `Air sampled ${period(latest.start, latest.end)} (${zone.get()})`}
  >
      ${latest && html`<${Standing} of=${latest} />`}
    <//>
    ${fault && html`<${Notice} tone="fault">${sentence(fault.message)}. <a href=${href("health")}>What to do</a><//>`}
    ${loaded(resource, draw)}`;
}
