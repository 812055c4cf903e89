import { download, url } from "../../api.js";
import { Select } from "../../parts/basics.js";
import { Ask } from "../../parts/dialog.js";
import { html } from "../../view.js";

const FORMATS = [
  ["csv", "CSV"],
  ["netcdf", "CF-netCDF"],
  ["ebas", "EBAS NASA Ames"],
  ["silam", "SILAM (hourly)"],
  ["atab", "ATAB (hourly)"],
];

/** `shown` is the query behind the chart. */
export function Download({ shown, simulated }) {
  function submit({ format, taxa, span, unmarked }) {
    return download(
      url("export", {
        format,
        series: shown.series,
        resolution: ["silam", "atab"].includes(format) ? null : shown.resolution,
        taxon: taxa === "shown" ? shown.taxon : null,
        ...(span === "shown" && { start: shown.start, end: shown.end }),
        allow_simulated: unmarked && "true",
      }),
    );
  }
  return html`<${Ask} label="Download" onSubmit=${submit}>
    <${Select} label="Format" name="format" options=${FORMATS} />
    <${Select} label="Taxa" name="taxa" options=${[
      ["all", "Every taxon"],
      ["shown", "Those in the chart"],
    ]} />
    <${Select} label="Period" name="span" options=${[
      ["shown", "As in the chart"],
      ["all", "The whole series"],
    ]} />
    ${simulated && html`<label>
      <input type="checkbox" name="unmarked" /> Also in a format that cannot mark values as simulated
    </label>`}
  <//>`;
}
