import { Heading, Tabs } from "../parts/basics.js";
import { html } from "../view.js";
import { Groups } from "./learning/groups.js";
import { Models } from "./learning/models.js";

const TABS = [
  ["groups", "Label groups"],
  ["models", "Train and activate"],
];

export const Learning = ({ tab = "groups" }) =>
  html`<${Heading}
    title="Learning"
    detail="Name what the station does not know, then train a model on its own grains."
  />
    <${Tabs} page="learning" current=${tab} tabs=${TABS} />
    <${tab === "models" ? Models : Groups} />`;
