// The small pieces that every page is made of.
import { sentence } from "../format.js";
import { href } from "../route.js";
import { html } from "../view.js";
import { Icon } from "./icon.js";

export const Badge = ({ tone = "neutral", icon = tone, title, children }) =>
  html`<span class="badge ${tone}" title=${title}>${icon && html`<${Icon} name=${icon} />`}${children}</span>`;

export const Simulated = () =>
  html`<${Badge} tone="simulated" title="These values come from the simulator, not from air">Simulated<//>`;

export const Notice = ({ tone = "neutral", children }) =>
  html`<div class="notice ${tone}" role=${tone === "fault" ? "alert" : "status"}>
    <${Icon} name=${tone} />
    <div>${children}</div>
  </div>`;

export const Empty = ({ icon = "neutral", title, action, children }) =>
  html`<div class="empty"><${Icon} name=${icon} /><strong>${title}</strong><p>${children}</p>${action}</div>`;

export const Heading = ({ title, detail, children }) =>
  html`<header class="heading">
    <div><h1>${title}</h1>${detail && html`<p>${detail}</p>`}</div>
    <div class="row">${children}</div>
  </header>`;

export const Card = ({ title, detail, actions, footer, children }) =>
  html`<section class="card" aria-label=${title}>
    ${
      title &&
      html`<header>
      <div><h2>${title}</h2>${detail && html`<p class="note">${detail}</p>`}</div>
      ${actions && html`<div class="row">${actions}</div>`}
    </header>`
    }
    ${children} ${footer && html`<footer>${footer}</footer>`}
  </section>`;

export const Tile = ({ label, value, unit, children }) =>
  html`<dl class="card tile">
    <dt>${label}</dt>
    <dd class="value">${value}${unit && html`<small>${unit}</small>`}</dd>
    <dd class="note">${children}</dd>
  </dl>`;

export const Facts = ({ facts }) =>
  html`<dl class="facts">${facts.filter(Boolean).map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;

/** `columns` are `[heading, cell of a row, class]`. The first one names the row. */
export const Table = ({ columns, rows }) =>
  html`<div class="scroll">
    <table>
      <thead><tr>${columns.map(([name, , kind]) => html`<th scope="col" class=${kind}>${name}</th>`)}</tr></thead>
      <tbody>
        ${rows.map(
          (row) => html`<tr>
            ${columns.map(([, cell, kind], index) =>
              index ? html`<td class=${kind}>${cell(row)}</td>` : html`<th scope="row" class=${kind}>${cell(row)}</th>`,
            )}
          </tr>`,
        )}
      </tbody>
    </table>
  </div>`;

export const Field = ({ label, ...input }) => html`<label class="field">${label}<input ...${input} /></label>`;

/** `options` are `[value, text]`, here and in `Segments`. */
export const Select = ({ label, name, value, options, onChoose }) =>
  html`<label class="field">${label}
    <select aria-label=${label} name=${name} value=${value} onChange=${(event) => onChoose?.(event.target.value)}>
      ${options.map(([id, text]) => html`<option key=${id} value=${id}>${text}</option>`)}
    </select>
  </label>`;

export const Segments = ({ label, value, options, onChoose }) =>
  html`<div class="segments" role="group" aria-label=${label}>
    ${options.map(
      ([id, text]) => html`<button aria-pressed=${String(id === value)} onClick=${() => onChoose(id)}>${text}</button>`,
    )}
  </div>`;

export const IconButton = ({ icon, label, ...button }) =>
  html`<button
    type="button"
    class="quiet"
    aria-label=${label}
    title=${label}
    ...${button}
  ><${Icon} name=${icon} /></button>`;

export const Tabs = ({ page, current, tabs }) =>
  html`<nav class="tabs" aria-label="Sections">
    ${tabs.map(
      ([id, text]) => html`<a href=${href(`${page}/${id}`)} aria-current=${id === current ? "page" : null}>${text}</a>`,
    )}
  </nav>`;

/** Draws a resource once it has come. A lost station is announced once, at the top of the page. */
export function loaded({ data, error }, draw) {
  if (error && !(error.lost && data)) {
    return html`<${Empty} icon="warning" title="This could not be read">${sentence(error.message)}<//>`;
  }
  return data === undefined ? html`<p class="empty" aria-busy="true">Loading…</p>` : draw(data);
}
