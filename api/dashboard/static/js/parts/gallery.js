// A grid of particles that the arrow keys walk.
import { url } from "../api.js";
import { fixed, percent, words } from "../format.js";
import { html } from "../view.js";
import { Icon } from "./icon.js";

export const Thumbnail = ({ id }) => html`<img src=${url(`grains/${id}/picture`)} alt="" loading="lazy" />`;

export function toggled(ids, id) {
  return ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id];
}

/** Moves the focus among the buttons of a grid, however many columns it has at this width. */
export function walk(event) {
  const grid = event.currentTarget;
  const columns = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  if (!step) return;
  event.preventDefault();
  const buttons = [...grid.querySelectorAll("button")];
  buttons[buttons.indexOf(event.target.closest("li").querySelector("button")) + step]?.focus();
}

function Caption({ grain }) {
  if (grain.corrected_label) {
    return html`<strong><${Icon} name="check" /> ${words(grain.corrected_label)}</strong>
      <span>${grain.corrected_label === grain.label ? "confirmed" : `was ${words(grain.label)}`}</span>`;
  }
  const guess = grain.label === "unknown" && grain.best_guess && `${words(grain.best_guess)}?`;
  const detail = guess || (grain.best_guess ? percent(grain.confidence) : "");
  return html`<strong>${words(grain.label)}</strong><span>${detail}</span><span>${fixed(grain.diameter_um)} µm</span>`;
}

/** Its cells are keyed by place, so that the focus stays put and meets the next particle when one leaves. */
export function Gallery({ grains, selected, current, onSelect, onCurrent, onOpen }) {
  function onKey(event, grain) {
    if (event.key !== " ") return;
    event.preventDefault();
    onSelect(toggled(selected, grain.id));
  }
  return html`<ul class="gallery" aria-label="Particles" onKeyDown=${walk}>
    ${grains.map(
      (
        grain,
        index,
      ) => html`<li key=${index} data-id=${grain.id} class=${selected.includes(grain.id) ? "selected" : ""}>
        <button
          tabindex=${index === current ? 0 : -1}
          class=${index === current && !selected.length ? "current" : ""}
          onFocus=${() => onCurrent(index)}
          onKeyDown=${(event) => onKey(event, grain)}
          onClick=${() => onOpen(grain.id)}
        >
          <${Thumbnail} id=${grain.id} />
          <span class="caption"><${Caption} grain=${grain} /></span>
        </button>
        <label>
          <input
            type="checkbox"
            tabindex="-1"
            aria-label="Select particle ${grain.id}"
            checked=${selected.includes(grain.id)}
            onChange=${() => onSelect(toggled(selected, grain.id))}
          />
        </label>
      </li>`,
    )}
  </ul>`;
}
