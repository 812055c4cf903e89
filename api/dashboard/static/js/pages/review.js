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

export const Review = ({ tab = "gallery", query }) =>
  html`<${Heading}
    title="Review"
    detail="The most doubtful particles come first. A label revises the published value."
  />
    <${Tabs} page="review" current=${tab} tabs=${TABS} />
    <${SECTIONS[tab] ?? Particles} query=${query} />`;
