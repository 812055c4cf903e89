import { Heading, Tabs } from "../parts/basics.js";
import { html } from "../view.js";
import { Audit } from "./review/audit.js";
import { Particles } from "./review/particles.js";
import { Periods } from "./review/periods.js";
import { Trail } from "./review/trail.js";

const SECTIONS = { gallery: Particles, audit: Audit, periods: Periods, trail: Trail };
const TABS = [
  ["gallery", "Gallery"],
  ["audit", "Audit"],
  ["periods", "Periods"],
  ["trail", "Trail"],
];

const DETAILS = {
  gallery: "The most doubtful particles come first. A label revises the published value.",
  audit: "Particles come in random order. A label revises the published value.",
  periods: "A correction revises the published values.",
  trail: "Any edit can be undone, in any order.",
};

export const Review = ({ tab = "gallery", query }) =>
  html`<${Heading} title="Review" detail=${DETAILS[tab]} />
    <${Tabs} page="review" current=${tab} tabs=${TABS} />
    <${SECTIONS[tab] ?? Particles} query=${query} />`;
