import { LIVE_S, url, useResource } from "../../api.js";
import { moment, plural, words } from "../../format.js";
import { Card, Empty, loaded } from "../../parts/basics.js";
import { ScaleBar } from "../../parts/specimen.js";
import { href } from "../../route.js";
import { html } from "../../view.js";

/** Whether a name above `own` would run into `other` or its name. `unit` is a hundredth of the picture. */
const isInTheWay = (other, own, unit) =>
  other.top_um < own.top_um &&
  other.bottom_um > own.top_um - 5 * unit &&
  Math.abs(other.left_um - own.left_um) < 18 * unit;

function Outline({ outline, field: { extent, grains }, grain, linked }) {
  const { top_um: top, left_um: left, bottom_um: bottom, right_um: right } = outline.bounds;
  const unit = (extent.right_um - extent.left_um) / 100;
  const [x, y] = [left - extent.left_um - unit, top - extent.top_um - unit];
  const covered = grains.some((other) => isInTheWay(other.bounds, outline.bounds, unit));
  const name = words(outline.label);
  const shape = html`<g class="outline ${grain ? "" : "other"}">
    <title>${name}</title>
    <rect x=${x} y=${y} width=${right - left + 2 * unit} height=${bottom - top + 2 * unit} rx=${1.2 * unit} />
    ${grain && html`<text
      x=${x}
      y=${covered ? y + bottom - top + 5.6 * unit : y - 1.2 * unit}
      font-size=${3.3 * unit}
    >${name}</text>`}
  </g>`;
  return linked && outline.has_image
    ? html`<a href=${href("review/gallery", { grain: outline.particle_id })}>${shape}</a>`
    : shape;
}

function Picture({ field, linked }) {
  const { extent, frame } = field;
  const [width, height] = [extent.right_um - extent.left_um, extent.bottom_um - extent.top_um];
  const outlines = (list, grain) => list.map((outline) => html`<${Outline} ...${{ outline, field, grain, linked }} />`);
  return html`<div class="padded">
    <svg class="view" viewBox="0 0 ${width} ${height}" role="group" aria-label="The latest field">
      <image href=${field.picture} width=${width} height=${height} preserveAspectRatio="none" />
      <rect
        class="frame"
        x=${frame.left_um - extent.left_um}
        y=${frame.top_um - extent.top_um}
        width=${frame.right_um - frame.left_um}
        height=${frame.bottom_um - frame.top_um}
      />
      ${outlines(field.others, false)} ${outlines(field.grains, true)}
      <${ScaleBar} width=${width} height=${height} />
    </svg>
  </div>`;
}

export function LatestField({ station }) {
  const resource = useResource(url("fields/latest"), { everyS: LIVE_S });
  const field = resource.data;
  return html`<${Card}
    title="Latest field"
    detail=${field && `Field ${field.number + 1} of the sample from ${moment(field.sample_start)}`}
    footer=${field && `${plural(field.grains.length, "grain")} and ${plural(field.others.length, "other particle")} in its frame`}
  >
    ${loaded(resource, () =>
      field
        ? html`<${Picture} field=${field} linked=${station.own} />`
        : html`<${Empty} icon="review" title="No field yet">It appears here as soon as one has been scanned.<//>`,
    )}
  <//>`;
}
