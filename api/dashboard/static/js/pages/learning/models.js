import { change, download, session, url, useResource } from "../../api.js";
import { DAY_MS, fixed, moment, period, words } from "../../format.js";
import { Badge, Card, Empty, Table, loaded } from "../../parts/basics.js";
import { Ask } from "../../parts/dialog.js";
import { Icon } from "../../parts/icon.js";
import { PeriodFields, periodOf } from "../../parts/period.js";
import { href } from "../../route.js";
import { html } from "../../view.js";
import { Candidate, activate } from "./candidate.js";

const POLL_S = 2;
const ENOUGH_EXAMPLES = 15;

const CLASSES = [
  [
    "Label",
    (one) => html`<a href=${href("review/gallery", { label: one.label, state: "labelled" })}>${words(one.label)}</a>`,
  ],
  [
    html`<span class="unseen">Remark</span>`,
    (one) =>
      one.examples < ENOUGH_EXAMPLES && html`<${Badge} tone="warning" title="Aim for ${ENOUGH_EXAMPLES}">Few<//>`,
    "end",
  ],
  ["Examples", (one) => fixed(one.examples), "number narrow"],
];

function Reference({ training }) {
  const resource = useResource(url("learning/reference"));
  const none = !resource.data?.items.length;
  const actions = html`<button
    disabled=${none}
    onClick=${() => download(url("learning/reference.zip"))}
  ><${Icon} name="download" />Export</button>
    <button
      class="primary"
      disabled=${none || training || !session.operator}
      onClick=${() => change("POST", "learning/candidates")}
    >Train</button>`;
  return html`<${Card} title="Reference" actions=${actions}>
    ${loaded(resource, ({ items }) =>
      none
        ? html`<${Empty} title="Nothing is labelled yet">
            Every particle that a person labels or confirms becomes an example.
          <//>`
        : html`<${Table} columns=${CLASSES} rows=${items} />`,
    )}
  <//>`;
}

function Installed({ models }) {
  const since = (id) => models.activations.find((one) => one.model_id === id && !one.rolled_back_at);
  const columns = [
    ["Model", (id) => html`<code>${id}</code>`],
    ["Activated", (id) => since(id) && `${moment(since(id).made_at)} · ${since(id).made_by}`, "muted desk"],
    [
      html`<span class="unseen">State</span>`,
      (id) =>
        id === models.active
          ? html`<${Badge} tone="ok">Active<//>`
          : html`<${Ask}
            label="Use"
            title="Activate ${id}"
            action="Activate"
            disabled=${!session.operator}
            onSubmit=${() => activate(id)}
          >
              <p>New fields are judged by it from now on.</p>
            <//>`,
      "end",
    ],
  ];
  const rollBack = html`<${Ask}
    label="Roll back"
    disabled=${!models.active || !session.operator}
    onSubmit=${() => change("POST", "models/rollback", undefined, "Rolled back")}
  >
    <p>
      ${models.previous ? `Model ${models.previous} takes over again.` : "The station will have no model, and publish no taxon."}
    </p>
  <//>`;
  return html`<${Card} title="Models" actions=${rollBack}>
    ${models.installed.length ? html`<${Table}
      columns=${columns}
      rows=${models.installed}
    />` : html`<p class="padded muted">None is installed.</p>`}
  <//>`;
}

const REPROCESSING = [
  ["Period", (one) => period(one.start, one.end)],
  ["Model", (one) => html`<code>${one.model_id}</code>`, "desk"],
  [
    "Samples",
    (one) =>
      html`<span title=${one.last_refusal}>
        ${one.revised} of ${one.samples} revised${one.kept > 0 && `, ${one.kept} kept as they were`}
      </span>`,
  ],
  [
    "State",
    (one) => (one.ended_at ? html`<${Badge} tone="ok">Done<//>` : html`<${Badge} icon="clock">Running<//>`),
    "end",
  ],
];

function Reprocessing({ active }) {
  const resource = useResource(url("reprocessing"), { everyS: POLL_S });
  const end = useResource(url("samples", { limit: 1 })).data?.items[0]?.end;
  const submit = (form) => change("POST", "reprocessing", periodOf(form), "The period will be judged again");
  const ask = html`<${Ask}
    label="Reprocess…"
    title="Reprocess a period"
    action="Reprocess"
    disabled=${!active || !end || !session.operator}
    onSubmit=${submit}
  >
    <p>Model ${active} judges its particles again. People's labels stay, and so do values whose images are gone.</p>
    <${PeriodFields} start=${Date.parse(end) - 7 * DAY_MS} end=${end} />
  <//>`;
  return html`<${Card} title="Reprocessing" actions=${ask}>
    ${loaded(resource, (items) =>
      items.length
        ? html`<${Table} columns=${REPROCESSING} rows=${items.slice(0, 8)} />`
        : html`<p class="padded muted">No period has been judged again.</p>`,
    )}
  <//>`;
}

export function Models() {
  const models = useResource(url("models"), { everyS: POLL_S });
  const candidates = useResource(url("learning/candidates"), { everyS: POLL_S });
  const [candidate, active] = [candidates.data?.items[0], models.data?.active];
  return html`<div class="split">
    <div class="stack">
      ${loaded(candidates, () => html`<${Candidate} candidate=${candidate} active=${active} />`)}
      ${loaded(models, (found) => html`<${Installed} models=${found} />`)}
      <${Reprocessing} active=${active} />
    </div>
    <${Reference} training=${candidate?.state === "training"} />
  </div>`;
}
