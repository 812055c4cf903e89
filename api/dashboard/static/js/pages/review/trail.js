import { session, url, useResource } from "../../api.js";
import { fixed, moment, words } from "../../format.js";
import { Card, Empty, Table, loaded } from "../../parts/basics.js";
import { undo } from "../../parts/labelling.js";
import { setQuery } from "../../route.js";
import { html } from "../../view.js";

const undoing = (edit) =>
  edit.undone_by
    ? html`<span class="note">Undone by ${edit.undone_by}, ${moment(edit.undone)}</span>`
    : html`<button disabled=${!session.operator} onClick=${() => undo(edit.id)}>Undo</button>`;

const COLUMNS = [
  ["When", (edit) => moment(edit.made), "whole"],
  ["Who", (edit) => edit.operator],
  ["Label", (edit) => (edit.label ? words(edit.label) : "Confirmed")],
  ["Particles", (edit) => fixed(edit.particles), "number"],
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
