// Components are written with `html`, which never reads a value as markup.
export {
  html,
  render,
  useEffect,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "../vendor/htm-preact/standalone.module.js";
