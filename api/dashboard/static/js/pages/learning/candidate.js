import { change, session } from "../../api.js";
import { MISSING, fixed, moment, percent, plural, sentence, words } from "../../format.js";
import { Badge, Card, Empty, Notice, Table } from "../../parts/basics.js";
import { Ask } from "../../parts/dialog.js";
import { Share } from "../../parts/share.js";
import { html } from "../../view.js";

export const activate = (id) => change("POST", `models/${id}/activate`, undefined, `Model ${id} is active`);

function Step({ step }) {
  if (!step) return MISSING;
  const rise = Math.round(100 * (step.factor - 1));
  const text = step.factor == null ? "new" : `${rise > 0 ? "+" : rise < 0 ? "−" : ""}${fixed(Math.abs(rise))} %`;
  return html`<strong>${text}</strong><span class="note interval">n = ${step.particles}</span>`;
}

const share = (side, term) => (row) => html`<${Share} share=${row[side]?.[term]} />`;
const SCORES = [
  ["Precision now", share("current", "precision"), "number"],
  ["Candidate", share("candidate", "precision"), "number"],
  ["Recall now", share("current", "recall"), "number"],
  ["Candidate", share("candidate", "recall"), "number"],
];

const Lost = ({ taxa }) =>
  taxa.length > 0 &&
  html`<${Notice} tone="warning">
    <strong>
      It would no longer report ${taxa.length === 1 ? "one taxon" : `${taxa.length} taxa`}:
    </strong> ${taxa.map(words).join(", ")}.
  <//>`;

const accuracy = ({ value, lower, upper }) =>
  html`<strong>${percent(value, 1)}</strong> (${fixed(100 * lower)}–${fixed(100 * upper)})`;

function Comparison({ found }) {
  const columns = [
    ["Taxon", (row) => words(row.taxon)],
    ...(found.audited ? SCORES : []),
    ["Step in the series", (row) => html`<${Step} step=${row.step} />`, "number"],
  ];
  return html`<div class="padded stack">
      <${Lost} taxa=${found.lost} />
      ${
        found.audited
          ? html`<p>
            On ${plural(found.audited, "audited particle")} from samples that neither learnt from, the candidate is right
            for ${accuracy(found.candidate_accuracy)}
            ${found.current_accuracy && html`${" and the current model for "}${accuracy(found.current_accuracy)}`}.
          </p>`
          : html`<p class="muted">
            ${found.gained.length > 0 && `It adds ${found.gained.map(words).join(", ")}. `}
            To measure it, answer an audit under Review and train again.
          </p>`
      }
    </div>
    ${(found.audited > 0 || found.current_id) && html`<${Table} columns=${columns} rows=${found.taxa} />`}`;
}

function Ready({ candidate, active }) {
  const { comparison: found, model_id: id } = candidate;
  const action =
    id === active
      ? html`<${Badge} tone="ok">Active<//>`
      : html`<${Ask}
        primary
        label="Activate"
        title="Activate ${id}"
        disabled=${!session.operator}
        onSubmit=${() => activate(id)}
      >
          <p>
            New fields are judged by it from now on. Past values stay until you reprocess them, and you can roll back.
          </p>
          <${Lost} taxa=${found.lost} />
        <//>`;
  return html`<${Card}
    title="Candidate ${id}"
    detail="Trained on ${plural(found.examples, "example")}, ${moment(candidate.started)}, beside ${found.current_id ? `model ${found.current_id}` : "no model"}"
    actions=${action}
    footer=${found.current_id && "The step is how much a taxon's count in the last week's air would change."}
  >
    <${Comparison} found=${found} />
  <//>`;
}

export function Candidate({ candidate, active }) {
  if (candidate?.state === "ready") return html`<${Ready} candidate=${candidate} active=${active} />`;
  const bodies = {
    training: () => html`<div class="padded stack">
      <p class="muted">${candidate.remark || "Starting"}… The station goes on measuring meanwhile.</p>
      <progress aria-label="Training" value=${candidate.progress} />
    </div>`,
    failed: () =>
      html`<div class="padded">
        <${Notice} tone="warning"><strong>Training failed.</strong> ${sentence(candidate.remark)}.<//>
      </div>`,
    interrupted: () =>
      html`<div class="padded">
        <${Notice} tone="warning">Training was cut short. The log may say why. Train again.<//>
      </div>`,
    none: () => html`<${Empty} icon="learning" title="No candidate yet">
      Train one from the reference. You see it beside the current model before anything changes.
    <//>`,
  };
  return html`<${Card} title="Candidate">${bodies[candidate?.state ?? "none"]()}<//>`;
}
