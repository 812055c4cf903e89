// One particle as under the microscope: a focus drive, two cuts from the side, and its pores.
import { url } from "../api.js";
import { fixed } from "../format.js";
import { useKeys } from "../keys.js";
import { html, useState } from "../view.js";

const PORE_RADIUS_UM = 2.2;

export function ScaleBar({ width, height }) {
  const length = [200, 100, 50, 20, 10, 5, 2, 1].find((um) => um <= width / 3) ?? 1;
  const side = Math.max(width, height);
  const [x, y] = [0.04 * side, height - 0.04 * side];
  return html`<g class="scale">
    <path d="M${x} ${y}h${length}" />
    <text x=${x} y=${y - 0.02 * side} font-size=${0.036 * side}>${length} µm</text>
  </g>`;
}

/** A ring for each pore: whole where it lies in the plane that is shown, dotted where it lies before or behind. */
const Pores = ({ pores, across, down, along, at }) =>
  pores.map((pore) => {
    const inPlane = Math.abs(pore[along] - at) <= PORE_RADIUS_UM;
    return html`<circle
      class=${inPlane ? "pore" : "pore far"}
      cx=${pore[across]}
      cy=${pore[down]}
      r=${PORE_RADIUS_UM}
    />`;
  });

function SideView({ grain, view, size, pores, focusUm }) {
  const [across, along] = view === "xz" ? [2, 1] : [1, 2];
  return html`<figure>
    <svg viewBox="0 0 ${size[across]} ${size[0]}" role="img" aria-label="Side view ${view}">
      <g transform="translate(0 ${size[0]}) scale(1 -1)">
        <image
          href=${url(`grains/${grain.id}/picture`, { view })}
          width=${size[across]}
          height=${size[0]}
          preserveAspectRatio="none"
        />
        <path class="plane" d="M0 ${focusUm}H${size[across]}" />
        <${Pores} pores=${pores} across=${across} down=${0} along=${along} at=${size[along] / 2} />
      </g>
    </svg>
    <figcaption>${view}</figcaption>
  </figure>`;
}

export function Specimen({ grain }) {
  const { shape, voxel_size_um: voxel, columns } = grain.image;
  const size = shape.map((count, axis) => count * voxel[axis]);
  const [plane, setPlane] = useState(shape[0] >> 1);
  const focus = (step) => setPlane(Math.min(Math.max(plane + step, 0), shape[0] - 1));
  useKeys({ ArrowUp: () => focus(1), ArrowDown: () => focus(-1) });
  const focusUm = (plane + 0.5) * voxel[0];
  const pores = (grain.pores_um ?? []).map((pore) => pore.map((um, axis) => um + voxel[axis] / 2));
  const window = [(plane % columns) * size[2], Math.floor(plane / columns) * size[1], size[2], size[1]];
  const sheet = { width: columns * size[2], height: Math.ceil(shape[0] / columns) * size[1] };
  return html`<div class="specimen ${shape[0] > 1 ? "" : "flat"}">
    <figure class="above">
      <svg viewBox="0 0 ${size[2]} ${size[1]}" role="img" aria-label="The particle from above">
        <svg class="window" viewBox=${window.join(" ")} width=${size[2]} height=${size[1]}>
          <image href=${url(`grains/${grain.id}/picture`, { view: "planes" })} ...${sheet} preserveAspectRatio="none" />
        </svg>
        <${Pores} pores=${pores} across=${2} down=${1} along=${0} at=${focusUm} />
        <${ScaleBar} width=${size[2]} height=${size[1]} />
      </svg>
      <figcaption>xy${pores.length > 0 && " · rings mark pores"}</figcaption>
    </figure>
    ${
      shape[0] > 1
        ? html`${["xz", "yz"].map((view) => html`<${SideView} ...${{ grain, view, size, pores, focusUm }} />`)}
          <label class="focus">Focus
            <input
              type="range"
              min="0"
              max=${shape[0] - 1}
              value=${plane}
              onInput=${(event) => setPlane(+event.target.value)}
            />
            <span class="number">${fixed(plane * voxel[0], 1)} µm</span>
          </label>`
        : html`<p class="focus">Seen in the survey alone: no stack was taken.</p>`
    }
  </div>`;
}
