import { session, url, useResource } from "../../api.js";
import { fixed, moment, plural, words } from "../../format.js";
import { Card, Empty, Table, loaded } from "../../parts/basics.js";
import { undo } from "../../parts/labelling.js";
import { setQuery } from "../../route.js";
import { html } from "../../view.js";

const undoing = (edit) =>
  edit.undone_by
    ? html`<span class="note">Undone<span class="desk"> by ${edit.undone_by}, ${moment(edit.undone)}</span></span>`
    : html`<button disabled=${!session.operator} onClick=${() => undo(edit.id)}>Undo</button>`;

const labelOf = (edit) => html`${edit.label ? words(edit.label) : "Confirmed"}
  <span class="note phone">${plural(edit.particles, "particle")}</span>`;

const COLUMNS = [
  ["When", (edit) => html`${moment(edit.made)} <span class="note phone">${edit.operator}</span>`, "prose"],
  ["Who", (edit) => edit.operator, "desk"],
  ["Label", labelOf],
  ["Particles", (edit) => fixed(edit.particles), "number desk"],
  [html`<span class="unseen">Undo</span>`, undoing, "end"],
];

export function Trail({ query }) {
  const resource = useResource(url("labels", { before: query.before }));
  const older = () => setQuery({ before: resource.data.items.at(-1).id });
  return html`<${Card}
    title="Audit trail"
    detail="Every label that a person gave"
    actions=${resource.data?.next && html`<button onClick=${older}>Older</button>`}
  >
    ${loaded(resource, ({ items }) =>
      items.length
        ? html`<${Table} columns=${COLUMNS} rows=${items} />`
        : html`<${Empty} title="Nothing has been labelled">
            Labels given in the gallery, in an audit or to a group are listed here.
          <//>`,
    )}
  <//>`;
}
