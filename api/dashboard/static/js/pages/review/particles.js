import { url, useResource } from "../../api.js";
import { period, plural, words } from "../../format.js";
import { useKeys } from "../../keys.js";
import { Card, Empty, Select, loaded } from "../../parts/basics.js";
import { Gallery } from "../../parts/gallery.js";
import { LabelButtons, giveLabel, useLabels } from "../../parts/labelling.js";
import { setQuery } from "../../route.js";
import { html, useLayoutEffect, useState } from "../../view.js";
import { GrainDialog } from "./grain.js";

const CONFIDENCES = [
  ["", "Any"],
  ["0.5", "Under 50 %"],
  ["0.8", "Under 80 %"],
  ["0.95", "Under 95 %"],
];
const STATES = [
  ["", "Not yet reviewed"],
  ["labelled", "Reviewed"],
];

function Filters({ query, labels }) {
  const samples = useResource(url("samples", { limit: 72 })).data?.items ?? [];
  const sampleOptions = samples.map((sample) => [String(sample.id), period(sample.start, sample.end)]);
  if (query.sample && !sampleOptions.some(([id]) => id === query.sample)) {
    sampleOptions.push([query.sample, `Sample ${query.sample}`]);
  }
  const labelOptions = [...labels.map(({ id }) => id), "unclassified"].sort().map((id) => [id, words(id)]);
  const select = (key, label, options) => {
    const choose = (value) => setQuery({ [key]: value, after: null });
    return html`<${Select} label=${label} value=${query[key] ?? ""} options=${options} onChoose=${choose} />`;
  };
  return html`<div class="filters">
    ${select("sample", "Sample", [["", "All samples"], ...sampleOptions])}
    ${select("label", "Taxon", [["", "All particles"], ...labelOptions])}
    ${select("below", "Confidence", CONFIDENCES)} ${select("state", "State", STATES)}
  </div>`;
}

export function Particles({ query }) {
  const { sample, label, below, state, after, grain: open } = query;
  const address = url("review/grains", { sample, label, below, state, after });
  const resource = useResource(address);
  const grains = resource.data?.items ?? [];
  const labels = useLabels();
  const [selected, setSelected] = useState([]);
  const [place, setPlace] = useState(0);
  const current = Math.min(place, grains.length - 1);
  useLayoutEffect(() => {
    setSelected([]);
    setPlace(0);
  }, [address]);

  const selectAll = () => setSelected(selected.length ? [] : grains.map((grain) => grain.id));
  useKeys(open ? {} : { a: selectAll });
  const beside = (step) => grains[grains.findIndex((grain) => String(grain.id) === open) + step]?.id;

  async function labelChosen(name) {
    const edit = await giveLabel(selected.length ? selected : [grains[current].id], name);
    if (edit) setSelected([]);
    return edit;
  }
  async function labelOpen(name) {
    const next = grains.some((grain) => String(grain.id) === open) ? beside(1) : open;
    const edit = await giveLabel([Number(open)], name);
    if (edit) setQuery({ grain: next });
    return edit;
  }

  const draw = ({ next }) =>
    grains.length
      ? html`<${Gallery}
        ...${{ grains, selected, current }}
        onSelect=${setSelected}
        onCurrent=${setPlace}
        onOpen=${(id) => setQuery({ grain: id })}
      />
          <div class="row spread">
            <p class="note desk"><kbd>←</kbd> <kbd>→</kbd> move · <kbd>Space</kbd> select · <kbd>Enter</kbd> open</p>
            <div class="row">
              ${after && html`<button onClick=${() => setQuery({ after: null })}>First page</button>`}
              ${next && html`<button onClick=${() => setQuery({ after: new URL(next, location).searchParams.get("after") })}>
                Next page
              </button>`}
            </div>
          </div>`
      : html`<${Card}>
          <${Empty} icon="review" title="No particles here">None that has an image matches these filters.<//>
        <//>`;

  return html`<div class="filters spread">
      <${Filters} query=${query} labels=${labels} />
      <button disabled=${!grains.length} onClick=${selectAll}>
        ${selected.length ? `Clear ${plural(selected.length, "particle")}` : "Select all"} <kbd>A</kbd>
      </button>
    </div>
    ${loaded(resource, draw)}
    ${
      open
        ? html`<${GrainDialog}
          id=${open}
          labels=${labels}
          onLabel=${labelOpen}
          onStep=${(step) => setQuery({ grain: beside(step) ?? open })}
          onClose=${() => setQuery({ grain: null })}
        />`
        : html`<div class="card actions floating">
          <${LabelButtons} labels=${labels} confirm disabled=${!grains.length} onLabel=${labelChosen} />
        </div>`
    }`;
}
