import { Badge } from "../../parts/basics.js";
import { html } from "../../view.js";

const INSTRUMENT = { trap: "Trap", microscope: "Microscope", lamp: "Lamp", focus: "Focus" };
const FOLDER = { folder: "Watched folder" };
const COMPUTER = { recognition: "Recognition", database: "Database", disk: "Disk" };

/** Conditions come with faults first, so a part shows its worst. A fault of no device gets a badge of its own. */
export function Devices({ health: { conditions, readings } }) {
  const parts = { ...("samples_waiting" in readings ? FOLDER : INSTRUMENT), ...COMPUTER };
  if (conditions.some(({ part, severity }) => part === "other" && severity === "fault")) parts.other = "Daemon";
  return html`<ul class="row" aria-label="Devices">
    ${Object.entries(parts).map(([part, name]) => {
      const tone = conditions.find((condition) => condition.part === part)?.severity ?? "ok";
      return html`<li><${Badge} tone=${tone}>${name}<span class="unseen">: ${tone}</span><//></li>`;
    })}
  </ul>`;
}
