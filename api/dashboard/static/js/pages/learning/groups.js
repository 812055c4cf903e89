import { session, url, useResource } from "../../api.js";
import { fixed, plural } from "../../format.js";
import { Card, Empty, loaded } from "../../parts/basics.js";
import { Thumbnail, toggled, walk } from "../../parts/gallery.js";
import { LabelList, UndoButton, giveLabel, useLabels } from "../../parts/labelling.js";
import { href } from "../../route.js";
import { html, useState } from "../../view.js";

const AT_FIRST = 6;

function Group({ group, number }) {
  const [leftOut, setLeftOut] = useState([]);
  const kept = group.grains.filter((id) => !leftOut.includes(id));
  async function submit(event) {
    event.preventDefault();
    if (await giveLabel(kept, event.target.elements.label.value)) event.target.reset();
  }
  const form = html`<form class="row" onSubmit=${submit}>
    <input
      name="label"
      list="labels"
      placeholder="Taxon or kind"
      aria-label="Label for group ${number}"
      autocomplete="off"
      required
    />
    <button class="primary" disabled=${!kept.length || !session.operator}>Label ${plural(kept.length, "particle")}</button>
  </form>`;
  const detail = `${plural(group.grains.length, "particle")} of about ${fixed(group.diameter_um)} µm`;
  return html`<${Card} title="Group ${number}" detail=${detail} actions=${form}>
    <ul class="members padded" onKeyDown=${walk}>
      ${group.grains.map(
        (id, index) => html`<li key=${id} data-id=${id}>
          <button
            tabindex=${index ? -1 : 0}
            aria-label="Leave out particle ${id}"
            aria-pressed=${String(leftOut.includes(id))}
            onClick=${() => setLeftOut(toggled(leftOut, id))}
            onDblClick=${() => location.assign(href("review/gallery", { grain: id }))}
          >
            <${Thumbnail} id=${id} />
          </button>
        </li>`,
      )}
    </ul>
  <//>`;
}

export function Groups() {
  const resource = useResource(url("learning/groups"));
  const labels = useLabels();
  const [shown, setShown] = useState(AT_FIRST);
  const draw = ({ items }) =>
    items.length
      ? html`${items.slice(0, shown).map((group, index) => html`<${Group}
        key=${index}
        group=${group}
        number=${index + 1}
      />`)}
          ${items.length > shown && html`<button onClick=${() => setShown(shown + AT_FIRST)}>More groups</button>`}`
      : html`<${Card}>
          <${Empty} icon="ok" title="Nothing waits for a name">
            Particles that the model does not know, or all of them while there is no model, appear here in groups.
          <//>
        <//>`;
  return html`<div class="row spread">
      <p class="muted">The most typical members come first. Press any that do not belong, then name the rest.</p>
      <${UndoButton} />
    </div>
    <${LabelList} labels=${labels} />${loaded(resource, draw)}`;
}
