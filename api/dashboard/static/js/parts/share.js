import { MISSING, fixed, percent } from "../format.js";
import { html } from "../view.js";

/** A share with its 95 % interval. */
export const Share = ({ share }) =>
  share
    ? html`<strong>${percent(share.value)}</strong>
        <span class="note interval">
          ${fixed(100 * share.lower)}–${fixed(100 * share.upper)}, n = ${share.audited}
        </span>`
    : MISSING;
