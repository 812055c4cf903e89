import { html } from "../view.js";

const RING = "M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18";
const PATHS = {
  now: "M4.5 18a9 9 0 1 1 15 0M12 14l4-5",
  history: "M3 4v16h18M7 15l4-6l4 4l5-7",
  health: "M2 12h4l3-8l6 16l3-8h4",
  review: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 17l2.5 3l4.5-6",
  learning: "M12 3l9 5l-9 5l-9-5zM3 12.5l9 5l9-5M3 17l9 5l9-5",
  network: `${RING}M3 12h18M12 3c-5 5-5 13 0 18c5-5 5-13 0-18`,
  ok: `${RING}M8 12.5l3 3l5-6.5`,
  warning: "M12 3.5l9.5 16.5h-19zM12 10v4M12 17v.1",
  fault: "M8 3h8l5 5v8l-5 5H8l-5-5V8zM9 9l6 6M15 9l-6 6",
  neutral: `${RING}M12 11v5M12 8v.1`,
  simulated: "M9 3h6M10 3v6l-6 11h16l-6-11V3M7 15h10",
  clock: `${RING}M12 7v5l3 2`,
  rising: "M6 18L18 6M9 6h9v9",
  falling: "M6 6l12 12M18 9v9H9",
  steady: "M4 12h16M14 6l6 6l-6 6",
  left: "M15 5l-7 7l7 7",
  right: "M9 5l7 7l-7 7",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  check: "M4 13l5 5L20 6",
  undo: "M8 4L3 9l5 5M3 9h12a5.5 5.5 0 0 1 0 11h-4",
  download: "M12 4v11M7 11l5 5l5-5M4 20h16",
  theme: `${RING}v18M12 8h6M12 12h8M12 16h6`,
  out: "M10 4H5v16h5M10 12h11M17 8l4 4l-4 4",
  lock: "M5 11h14v10H5zM8 11V7a4 4 0 0 1 8 0v4",
};

export const Icon = ({ name }) =>
  html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;
