import { url, useResource } from "../../api.js";
import { fixed, moment, percent, period, words } from "../../format.js";
import { useKeys } from "../../keys.js";
import { Empty, Facts, IconButton, loaded } from "../../parts/basics.js";
import { Dialog } from "../../parts/dialog.js";
import { LabelButtons } from "../../parts/labelling.js";
import { Specimen } from "../../parts/specimen.js";
import { href } from "../../route.js";
import { html } from "../../view.js";

function Neighbours({ id }) {
  const { data, error } = useResource(url(`grains/${id}/neighbours`));
  return html`<section class="neighbours">
    <h3>Nearest reference grains</h3>
    ${!data?.items.length && html`<p class="note">
      ${error?.message ?? (data ? "There is no model yet." : "Looking…")}
    </p>`}
    <ul>
      ${data?.items.map(
        (other) => html`<li title=${other.name}>
          <img src=${other.picture} alt="" />${words(other.label)}
        </li>`,
      )}
    </ul>
  </section>`;
}

const facts = (grain) => [
  ["Model's verdict", words(grain.label)],
  grain.best_guess && ["Best guess", `${words(grain.best_guess)}, ${percent(grain.confidence)}`],
  grain.corrected_label && ["Person's label", html`<strong>${words(grain.corrected_label)}</strong>`],
  ["Diameter", `${fixed(grain.diameter_um, 1)} µm`],
  ["Pores", grain.pores_um ? `${grain.pores_um.length} found` : "not looked for"],
  [
    "Sample",
    html`<a href=${href("review/gallery", { sample: grain.sample_id })}>${period(grain.start, grain.end)}</a>`,
  ],
  grain.model_id && ["Model", html`<code>${grain.model_id}</code>`],
];

const Edits = ({ edits }) =>
  html`<ul class="note" aria-label="Audit trail">
    ${edits.map(
      (edit) => html`<li>
        ${moment(edit.made)} · ${edit.operator}: ${edit.label ? words(edit.label) : "confirmed"}
        ${edit.undone_by && ` (undone by ${edit.undone_by})`}
      </li>`,
    )}
  </ul>`;

export function GrainDialog({ id, labels, onLabel, onStep, onClose }) {
  const resource = useResource(url(`grains/${id}`), { keep: true });
  useKeys({ ArrowLeft: () => onStep(-1), ArrowRight: () => onStep(1) });
  const draw = (grain) => html`<div class="grain padded">
    ${
      grain.image
        ? html`<${Specimen} key=${grain.id} grain=${grain} />`
        : html`<${Empty} title="No image">It was not kept, or has passed its retention.<//>`
    }
    <div class="stack">
      <${Facts} facts=${facts(grain)} />
      ${grain.image && html`<${Neighbours} id=${grain.id} />`}
      ${grain.edits.length > 0 && html`<${Edits} edits=${grain.edits} />`}
    </div>
    <div class="actions">
      <${LabelButtons}
        labels=${labels}
        disabled=${String(grain.id) !== id}
        confirm=${grain.best_guess}
        onLabel=${onLabel}
      />
      <div class="row steps">
        <${IconButton} icon="left" label="Previous particle" onClick=${() => onStep(-1)} />
        <${IconButton} icon="right" label="Next particle" onClick=${() => onStep(1)} />
      </div>
    </div>
  </div>`;
  return html`<${Dialog} wide title="Particle ${id}" onClose=${onClose}>${loaded(resource, draw)}<//>`;
}
