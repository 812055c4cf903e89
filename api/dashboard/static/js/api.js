// The station's REST API, which is all that the pages know of it.
import { queryString, route } from "./route.js";
import { signal } from "./signal.js";
import { useEffect, useState } from "./view.js";

const READ_TIMEOUT_MS = 15_000;
export const LIVE_S = 4;
export const session = JSON.parse(document.getElementById("session").textContent);
/** When the station stopped answering, or null while it answers. */
export const lostSince = signal(null);
export const message = signal(null);
const changesMade = signal(0);

export const url = (path, query = {}) =>
  `/api/v1/${path}${queryString({ station: route.get().query.station, ...query })}`;

async function request(address, options) {
  const response = await fetch(address, options).catch(() => null);
  const isJson = response?.headers.get("content-type")?.includes("json");
  // A proxy in front of a stopped station answers too, but not in JSON.
  if (!response || (response.status > 501 && !isJson)) {
    lostSince.set(lostSince.get() ?? new Date());
    throw Object.assign(new Error("The station does not answer."), { lost: true });
  }
  lostSince.set(null);
  if (response.status === 401) location.assign("/login");
  const body = isJson ? await response.json() : null;
  if (response.ok) return body;
  throw new Error(body?.detail ?? `The station answered with status ${response.status}.`);
}

/** One answer; with `allPages`, the items of every page after it too. */
async function read(address, allPages) {
  const answer = await request(address, { signal: AbortSignal.timeout(READ_TIMEOUT_MS) });
  if (!allPages || !answer.next) return answer;
  return { ...answer, next: null, items: answer.items.concat((await read(answer.next, true)).items) };
}

/**
 * `{data, error}` of an address, read again every `everyS` seconds and after each change made from this page.
 * With `keep`, the former address's data stays until the new one's has come.
 */
export function useResource(address, { everyS = 0, allPages = false, keep = false } = {}) {
  const [state, setState] = useState({});
  const changes = changesMade.use();
  useEffect(() => {
    if (!address) return undefined;
    let timer;
    let wanted = true;
    async function load() {
      let waitS = everyS;
      try {
        const data = await read(address, allPages);
        if (wanted) setState({ address, data });
      } catch (error) {
        if (wanted) setState((former) => ({ ...(former.address === address && former), address, error }));
        if (error.lost) waitS = LIVE_S;
      }
      // An animation frame comes only while the page is visible.
      if (wanted && waitS) timer = setTimeout(() => requestAnimationFrame(() => wanted && load()), waitS * 1000);
    }
    load();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [address, changes]);
  return state.address === address || keep ? state : {};
}

/** Ask for a change and say how it went. Gives the answer, or undefined where the change was refused. */
export async function change(method, path, body, success) {
  try {
    const headers = { "Content-Type": "application/json", "X-CSRF-Token": session.csrf };
    const answer = await request(url(path), { method, headers, body: JSON.stringify(body) });
    changesMade.set(changesMade.get() + 1);
    if (success) message.set({ tone: "ok", text: success });
    return answer ?? {};
  } catch (error) {
    message.set({ tone: "fault", text: error.message });
    return undefined;
  }
}

export async function logOut() {
  await request("/logout", { method: "POST", headers: { "X-CSRF-Token": session.csrf } });
  location.assign("/login");
}

/** Save a file. It is fetched first, so that a refusal is a message and not a file. */
export async function download(address) {
  try {
    const response = await fetch(address);
    if (!response.ok) throw new Error((await response.json()).detail);
    const name = response.headers.get("content-disposition").match(/filename="(.*)"/)[1];
    const link = Object.assign(document.createElement("a"), {
      href: URL.createObjectURL(await response.blob()),
      download: name,
    });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    return true;
  } catch (error) {
    message.set({ tone: "fault", text: error.message });
    return false;
  }
}
