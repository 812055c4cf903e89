import { useLayoutEffect, useRef } from "./view.js";

/** Single-key commands, which rest while a person types or holds Ctrl, Alt or Meta. */
export function useKeys(commands) {
  const latest = useRef();
  latest.current = commands;
  useLayoutEffect(() => {
    function onKey(event) {
      const typing = event.target.matches("select, input:not([type=range], [type=checkbox])");
      const command = latest.current[event.key.length === 1 ? event.key.toLowerCase() : event.key];
      if (!command || typing || event.ctrlKey || event.altKey || event.metaKey) return;
      event.preventDefault();
      // A key that is held down must not label particles that nobody has seen.
      if (!event.repeat || event.key.startsWith("Arrow")) command(event);
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
