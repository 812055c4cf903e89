// The frame around every page.
import { LIVE_S, logOut, lostSince, session, url, useResource } from "./api.js";
import { duration, zone } from "./format.js";
import { Health } from "./pages/health.js";
import { History } from "./pages/history.js";
import { Learning } from "./pages/learning.js";
import { Network } from "./pages/network.js";
import { Now } from "./pages/now.js";
import { Review } from "./pages/review.js";
import { Badge, Card, Empty, IconButton, Notice, Simulated } from "./parts/basics.js";
import { themeChanged } from "./parts/chart.js";
import { Toast } from "./parts/dialog.js";
import { Icon } from "./parts/icon.js";
import { href, route } from "./route.js";
import { html, render, useEffect, useRef } from "./view.js";

// Particles' images lie at their own station, so only its server shows the pages that are `own`.
const PAGES = {
  now: { title: "Now", view: Now },
  history: { title: "History", view: History },
  health: { title: "Health", view: Health },
  review: { title: "Review", view: Review, own: true },
  learning: { title: "Learning", view: Learning, own: true },
  network: { title: "Network", view: Network },
};

function switchTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = localStorage.theme = next === system ? "" : next;
  themeChanged.set({});
}

const Rail = ({ pages, current, status }) =>
  html`<header class="rail">
    <a class="brand" href="#/now"><img src="/static/mark.svg" alt="" width="26" height="26" />pollenmon</a>
    <nav aria-label="Pages">
      ${pages.map(
        (
          id,
        ) => html`<a
          key=${id}
          href=${id === "network" ? "#/network" : href(id)}
          aria-current=${id === current ? "page" : null}
        >
          <${Icon} name=${id} />${PAGES[id].title}
          ${
            id === "health" &&
            status &&
            status !== "ok" &&
            html`<span class="alarm ${status}"><${Icon} name=${status} /><span class="unseen">${status}</span></span>`
          }
        </a>`,
      )}
    </nav>
    <div class="account">
      ${session.operator ? html`<span>${session.operator}</span>` : html`<a class="button" href="/login">Log in</a>`}
      <${IconButton} icon="theme" label="Switch between light and dark" onClick=${switchTheme} />
      ${session.operator && html`<${IconButton} icon="out" label="Log out" onClick=${logOut} />`}
    </div>
  </header>`;

const Lost = ({ since }) =>
  html`<${Notice} tone="fault">
    <strong>The station has not answered for ${duration(Math.max((Date.now() - since) / 1000, 1))}.</strong>
    ${" "}What you see is no longer current. This page keeps trying.
  <//>`;

const Locked = () =>
  html`<${Card}>
    <${Empty}
      icon="lock"
      title="Log in to see this page"
      action=${html`<a class="button primary" href="/login">Log in</a>`}
    >
      Images and internals are not public.
    <//>
  <//>`;

function App() {
  const { page: asked, tab, query } = route.use();
  const lost = lostSince.use();
  const stations = useResource("/api/v1/stations", { everyS: 15 });
  const health = useResource(url("health"), { everyS: LIVE_S });
  const main = useRef();

  const id = query.station ?? session.station.id;
  const own = id === session.station.id;
  const unlisted = own ? session.station : { id, name: id, timezone: "UTC" };
  const known = stations.data?.items.find((one) => one.id === id);
  const station = { ...unlisted, ...known, own };
  zone.set(station.timezone);

  // A network's server is no station itself.
  const isHub = own && !known && stations.data?.items.length > 0;
  const pages = isHub ? ["network"] : Object.keys(PAGES).filter((name) => own || !PAGES[name].own);
  const page = pages.includes(asked) ? asked : pages[0];
  const listed = pages.filter((name) => name !== "network" || isHub || stations.data?.items.length > 1);
  const { title, view, own: internal } = PAGES[page];
  useEffect(() => void (document.title = `${title} · ${station.name}`), [title, station.name]);
  useEffect(() => scrollTo(0, 0), [page, tab]);

  return html`<div class="shell">
    <button class="skip" onClick=${() => main.current.focus()}>Skip to the page</button>
    <${Rail} pages=${listed} current=${page} status=${health.data?.status} />
    <main ref=${main} class="page" tabindex="-1">
      <p class="station">
        ${page !== "network" && html`${station.name} ${(station.simulated || health.data?.simulated) && html`<${Simulated} />`}`}
        ${lost && html`<${Badge} tone="fault">Connection lost<//>`}
      </p>
      ${lost && html`<${Lost} since=${lost} />`}
      ${internal && !session.inspect ? html`<${Locked} />` : html`<${view}
        key=${id}
        ...${{ tab, query, station, stations, health }}
      />`}
    </main>
    <${Toast} />
  </div>`;
}

render(html`<${App} />`, document.getElementById("app"));
