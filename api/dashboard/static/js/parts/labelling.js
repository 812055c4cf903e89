// Giving particles a label, by button or by key, and taking it back.
import { change, message, session, url, useResource } from "../api.js";
import { plural, words } from "../format.js";
import { useKeys } from "../keys.js";
import { signal } from "../signal.js";
import { html, useRef, useState } from "../view.js";
import { Field } from "./basics.js";
import { FormDialog } from "./dialog.js";
import { Icon } from "./icon.js";

/** The edits made since the page was loaded, the latest last. */
const edits = signal([]);

/** The first answer is kept, so that a key never changes its meaning under a person's fingers. */
export function useLabels() {
  const first = useRef();
  const { data } = useResource(first.current ? null : url("review/labels"));
  first.current ??= data?.items;
  return first.current ?? [];
}

/** Without a label, the model's verdict is confirmed. */
export async function giveLabel(grains, label) {
  const edit = await change("POST", "labels", { grains, label });
  if (!edit) return undefined;
  edits.set([...edits.get(), edit.id]);
  const what = edit.label ? `labelled ${words(edit.label)}` : "confirmed";
  message.set({ tone: "ok", text: `${plural(edit.particles, "particle")} ${what}` });
  return edit;
}

export async function undo(id) {
  edits.set(edits.get().filter((other) => other !== id));
  await change("POST", `labels/${id}/undo`, undefined, "Undone");
}

export function UndoButton() {
  const last = edits.use().at(-1);
  useKeys({ u: () => last && undo(last) });
  return html`<button disabled=${!last} onClick=${() => undo(last)}><${Icon} name="undo" />Undo <kbd>U</kbd></button>`;
}

export const LabelList = ({ labels }) =>
  html`<datalist id="labels">
    ${labels.map((label) => html`<option value=${words(label.id)}>${label.english}</option>`)}
  </datalist>`;

/** `onLabel(label)` acts on whatever the page has in hand. Keys 1 to 9 stand for the first nine labels. */
export function LabelButtons({ labels, disabled, confirm, onLabel }) {
  const [asking, setAsking] = useState(false);
  const quick = labels.slice(0, 9);
  const keys = { l: () => setAsking(true), c: confirm && (() => onLabel()) };
  quick.forEach((label, index) => (keys[index + 1] = () => onLabel(label.id)));
  useKeys(disabled || asking || !session.operator ? {} : keys);
  if (!session.operator) return html`<a href="/login">Log in to label</a>`;
  return html`<div class="row">
      ${
        confirm &&
        html`<button class="primary" disabled=${disabled} onClick=${() => onLabel()}>
        <${Icon} name="check" />Confirm <kbd>C</kbd>
      </button>`
      }
      <button disabled=${disabled} onClick=${() => setAsking(true)}>Label as… <kbd>L</kbd></button>
      <${UndoButton} />
    </div>
    <div class="quick" role="group" aria-label="Frequent labels">
      ${quick.map(
        (label, index) => html`<button disabled=${disabled} onClick=${() => onLabel(label.id)}>
          <kbd>${index + 1}</kbd>${words(label.id)}
        </button>`,
      )}
    </div>
    ${
      asking &&
      html`<${FormDialog}
        title="Label as"
        action="Label"
        onSubmit=${(form) => onLabel(form.label)}
        onClose=${() => setAsking(false)}
      >
      <${Field} label="Taxon or kind of particle" name="label" list="labels" autocomplete="off" required autofocus />
      <${LabelList} labels=${labels} />
    <//>`
    }`;
}
