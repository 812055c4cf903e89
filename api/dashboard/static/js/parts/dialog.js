import { message } from "../api.js";
import { sentence } from "../format.js";
import { html, useLayoutEffect, useRef, useState } from "../view.js";
import { IconButton } from "./basics.js";
import { Icon } from "./icon.js";

const MESSAGE_MS = { ok: 4000, fault: 12_000 };

/** Open for as long as it is drawn. The browser keeps the focus inside, and gives it back afterwards. */
export function Dialog({ title, wide, onClose, children }) {
  const dialog = useRef();
  useLayoutEffect(() => {
    const element = dialog.current;
    element.showModal();
    return () => element.close();
  }, []);
  return html`<dialog ref=${dialog} class=${wide && "wide"} aria-label=${title} oncancel=${onClose}>
    <header><h2>${title}</h2><${IconButton} icon="close" label="Close" onClick=${onClose} /></header>
    ${children}
  </dialog>`;
}

/** A dialog that stays open, with what was typed, where `onSubmit` gives nothing back. */
export function FormDialog({ title, action, onSubmit, onClose, children }) {
  const [busy, setBusy] = useState(false);
  async function submit(event) {
    event.preventDefault();
    setBusy(true);
    const done = await onSubmit(Object.fromEntries(new FormData(event.target)));
    if (done) onClose();
    else setBusy(false);
  }
  return html`<${Dialog} title=${title} onClose=${onClose}>
    <form class="padded stack" onSubmit=${submit}>
      ${children}
      <div class="row end">
        <button type="button" onClick=${onClose}>Cancel</button>
        <button class="primary" disabled=${busy}>${action}</button>
      </div>
    </form>
  <//>`;
}

/** A button that asks before it acts. */
export function Ask({ label, title = label, action = label, primary, disabled, onSubmit, children }) {
  const [open, setOpen] = useState(false);
  return html`<button
    class=${primary && "primary"}
    disabled=${disabled}
    onClick=${() => setOpen(true)}
  >${label}</button>
    ${open && html`<${FormDialog} ...${{ title, action, onSubmit }} onClose=${() => setOpen(false)}>${children}<//>`}`;
}

/** How the last change went. As a popover, it shows above an open dialog. */
export function Toast() {
  const shown = message.use();
  const toast = useRef();
  useLayoutEffect(() => {
    toast.current.togglePopover(false);
    if (!shown) return undefined;
    toast.current.showPopover();
    const timer = setTimeout(() => message.set(null), MESSAGE_MS[shown.tone]);
    return () => clearTimeout(timer);
  }, [shown]);
  return html`<p ref=${toast} popover="manual" class="toast ${shown?.tone}" role="status">
    ${shown && html`<${Icon} name=${shown.tone} />${sentence(shown.text)}`}
  </p>`;
}
