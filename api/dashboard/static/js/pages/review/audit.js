import { change, session, url, useResource } from "../../api.js";
import { fixed, plural, words } from "../../format.js";
import { Card, Empty, Field, Table, loaded } from "../../parts/basics.js";
import { Ask } from "../../parts/dialog.js";
import { LabelButtons, giveLabel, useLabels } from "../../parts/labelling.js";
import { Share } from "../../parts/share.js";
import { Specimen } from "../../parts/specimen.js";
import { html } from "../../view.js";

const draw = (form) => change("POST", "audits", { size: Number(form.size), days: Number(form.days) });

const NewAudit = () =>
  html`<${Ask} primary label="Draw an audit" action="Draw" disabled=${!session.operator} onSubmit=${draw}>
    <p>Particles are drawn at random from every label, unknown and debris among them.</p>
    <${Field} label="Particles" name="size" type="number" min="1" max="2000" defaultValue="100" required />
    <${Field} label="From the last days of data" name="days" type="number" min="1" max="31" defaultValue="7" required />
  <//>`;

// The model's verdict is not shown: it would sway the answer.
function Question({ id, labels }) {
  const resource = useResource(url(`grains/${id}`), { keep: true });
  const shown = resource.data?.id === id;
  return loaded(
    resource,
    (grain) => html`<div class="padded stack" data-id=${grain.id}>
    ${grain.image && html`<${Specimen} key=${grain.id} grain=${grain} />`}
    <div class="actions"><${LabelButtons}
      labels=${labels}
      disabled=${!shown}
      onLabel=${(label) => giveLabel([id], label)}
    /></div>
  </div>`,
  );
}

const COLUMNS = [
  ["Label", (score) => words(score.label)],
  ["Precision", (score) => html`<${Share} share=${score.precision} />`, "number"],
  ["Recall", (score) => html`<${Share} share=${score.recall} />`, "number"],
];

function Scores() {
  const resource = useResource(url("audits/scores"));
  const audited = resource.data?.audited;
  return html`<${Card}
    title="This station's precision and recall"
    detail=${audited > 0 && `Model ${resource.data.model_id}, on ${plural(audited, "audited particle")}`}
    footer="Weighted to stand for all particles, also those whose image was not kept. Intervals are 95 %."
  >
    ${loaded(resource, ({ scores }) =>
      scores.length
        ? html`<${Table} columns=${COLUMNS} rows=${scores} />`
        : html`<${Empty} title="No figures yet">
            They appear once one particle of each label in an audit is answered.
          <//>`,
    )}
  <//>`;
}

export function Audit() {
  const queue = useResource(url("audits/queue"));
  const labels = useLabels();
  const waiting = queue.data?.grains.length;
  return html`<div class="split even">
    <${Card}
      title="What is this?"
      detail=${waiting > 0 && `${fixed(waiting)} to go. Choose Unknown for pollen that you cannot name.`}
    >
      ${loaded(queue, ({ grains }) =>
        grains.length
          ? html`<${Question} id=${grains[0]} labels=${labels} />`
          : html`<${Empty} icon="ok" title="The audit queue is empty" action=${html`<${NewAudit} />`}>
              Name a random draw of particles, without seeing the model's verdict, to learn how well it does here.
            <//>`,
      )}
    <//>
    <${Scores} />
  </div>`;
}
