import { Badge } from "../../parts/basics.js";
import { html } from "../../view.js";

// Each part of a station, and the codes of the conditions that concern it.
const INSTRUMENT = [
  ["Trap", /trap|pump|flow|slides|sample_change/],
  ["Microscope", /microscope|stage|camera|driver|scan|out_of_range|uncalibrated/],
  ["Lamp", /lamp|too_bright/],
  ["Focus", /focus|unsteady/],
];
const FOLDER = [["Watched folder", /folder|files|no_samples/]];
const COMPUTER = [
  ["Recognition", /worker|model|backlog|unknown/],
  ["Database", /database/],
  ["Disk", /disk|spool/],
];

export function Devices({ health: { conditions, readings } }) {
  const parts = [...("samples_waiting" in readings ? FOLDER : INSTRUMENT), ...COMPUTER];
  return html`<ul class="row" aria-label="Devices">
    ${parts.map(([name, codes]) => {
      const tone = conditions.find((condition) => codes.test(condition.code))?.severity ?? "ok";
      return html`<li><${Badge} tone=${tone}>${name}<span class="unseen">: ${tone}</span><//></li>`;
    })}
  </ul>`;
}
