// What a page shows is all in its address, so that it can be bookmarked and the back button works.
import { signal } from "./signal.js";

function parse() {
  const [path, query] = location.hash.slice(2).split("?");
  const [page, tab] = path.split("/");
  return { path, page: page || "now", tab, query: Object.fromEntries(new URLSearchParams(query)) };
}

export const route = signal(parse());
addEventListener("hashchange", () => route.set(parse()));

/** `?a=1&b=2&b=3`, without the empty values. */
export function queryString(values) {
  const pairs = Object.entries(values).flatMap(([key, value]) => [value].flat().map((one) => [key, one]));
  const text = String(new URLSearchParams(pairs.filter(([, value]) => value != null && value !== "")));
  return text && `?${text}`;
}

export const href = (path, query = {}) => `#/${path}${queryString({ station: route.get().query.station, ...query })}`;

export function setQuery(changes) {
  location.hash = href(route.get().path, { ...route.get().query, ...changes });
  route.set(parse());
}
