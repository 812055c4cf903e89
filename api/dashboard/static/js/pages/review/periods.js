import { change, session, url, useResource } from "../../api.js";
import { MISSING, fixed, moment, period, words } from "../../format.js";
import { Card, Empty, Field, Select, Table, loaded } from "../../parts/basics.js";
import { FormDialog } from "../../parts/dialog.js";
import { PeriodFields, periodOf } from "../../parts/period.js";
import { Standing } from "../../parts/values.js";
import { href } from "../../route.js";
import { html, useState } from "../../view.js";

// What a person chooses, what the trail calls it, and what its value means.
const KINDS = {
  checked: ["Sign off as checked", "Signed off"],
  void: ["Void: its values become missing", "Voided"],
  flow: ["Correct the flow", "Flow ×", "True flow ÷ recorded flow"],
  area: ["Correct the deposit's area", "Area in mm²:", "True area in mm²"],
  efficiency: ["Correct the collection efficiency", "Efficiency", "True efficiency, up to 1"],
};

function NewCorrection({ start, end, onClose }) {
  const [kind, setKind] = useState("checked");
  const meaning = KINDS[kind][2];
  const submit = (form) =>
    change(
      "POST",
      "corrections",
      { kind, ...periodOf(form), reason: form.reason, value: meaning && Number(form.value) },
      "The period was revised",
    );
  const options = Object.entries(KINDS).map(([id, [text]]) => [id, text]);
  return html`<${FormDialog} title="Correct a period" action="Apply" onSubmit=${submit} onClose=${onClose}>
    <${Select} label="What to do" value=${kind} options=${options} onChoose=${setKind} />
    <${PeriodFields} start=${start} end=${end} />
    ${meaning && html`<${Field} label=${meaning} name="value" type="number" step="any" min="0" required />`}
    <${Field} key="reason" label="Reason, for the audit trail" name="reason" maxlength="1000" required />
  <//>`;
}

const revert = (record) => change("POST", `corrections/${record.id}/revert`, undefined, "Reverted");
const CORRECTIONS = [
  ["Correction", (record) => `${KINDS[record.kind]?.[1] ?? `${words(record.taxon)} ×`} ${record.value ?? ""}`],
  [
    "Period",
    ({ start, end }) =>
      start && end ? period(start, end) : start ? `From ${moment(start)}` : end ? `Until ${moment(end)}` : "Always",
  ],
  [
    "Reason",
    (record) => html`${record.reason} <span class="muted">· ${record.made_by}, ${moment(record.made_at)}</span>`,
    "prose",
  ],
  [
    html`<span class="unseen">Revert</span>`,
    (record) =>
      record.reverted_by
        ? html`<span class="note">Reverted by ${record.reverted_by}</span>`
        : html`<button disabled=${!session.operator} onClick=${() => revert(record)}>Revert</button>`,
    "end",
  ],
];

const standing = (sample) => html`<div class="row">
  ${sample.provisional || sample.flags.length ? html`<${Standing} of=${sample} />` : html`<span class="muted">Final</span>`}
</div>`;

const sampleColumns = (correct) => [
  [
    "Sample",
    (sample) => html`<a href=${href("review/gallery", { sample: sample.id })}>${period(sample.start, sample.end)}</a>`,
  ],
  ["Air analysed", (sample) => `${fixed(1000 * sample.analysed_volume_m3, 1)} L`, "number desk"],
  ["Fields", (sample) => fixed(sample.fields), "number desk"],
  ["Grains", (sample) => (sample.fields ? fixed(sample.pollen_like) : MISSING), "number desk"],
  ["State", standing, "apart"],
  [
    html`<span class="unseen">Correct</span>`,
    (sample) => html`<button disabled=${!session.operator} onClick=${() => correct(sample)}>Correct…</button>`,
    "end",
  ],
];

export function Periods() {
  const [end, setEnd] = useState(null);
  const [chosen, setChosen] = useState(null);
  const corrections = useResource(url("corrections"));
  const samples = useResource(url("samples", { end, limit: 24 }), { keep: true });
  const listed = samples.data?.items ?? [];
  const begin = () => setChosen({ start: listed.at(-1)?.start, end: listed[0]?.end });
  const paging = html`${end && html`<button onClick=${() => setEnd(null)}>Newest</button>`}
    ${samples.data?.next && html`<button onClick=${() => setEnd(listed.at(-1).start)}>Older</button>`}`;
  return html`<${Card}
      title="Corrections"
      detail="Void a period, correct its flow, area or efficiency, or sign it off. Each can be reverted."
      actions=${html`<button class="primary" disabled=${!session.operator} onClick=${begin}>Correct a period</button>`}
    >
      ${loaded(corrections, ({ items }) =>
        items.length
          ? html`<${Table} columns=${CORRECTIONS} rows=${items.toReversed()} />`
          : html`<p class="padded muted">None so far.</p>`,
      )}
    <//>
    <${Card} title="Samples" actions=${paging}>
      ${loaded(samples, () =>
        listed.length
          ? html`<${Table} columns=${sampleColumns(setChosen)} rows=${listed} />`
          : html`<${Empty} icon="clock" title="No samples yet" />`,
      )}
    <//>
    ${chosen && html`<${NewCorrection} start=${chosen.start} end=${chosen.end} onClose=${() => setChosen(null)} />`}`;
}
