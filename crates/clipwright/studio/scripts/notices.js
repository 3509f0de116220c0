// Tells the user what happened out of sight, and keeps the server's folders out of what they read.

import { Problem, QuotaProblem, keepToken } from "./api.js";
import { iconButton, make, part } from "./dom.js";
import { say } from "./words.js";

/** @type {Set<string>} */
const folders = new Set();

/**
 * For screen readers.
 * @param {string} text
 */
export function announce(text) {
  part("announcer").replaceChildren(make("p", {}, text));
}

/**
 * It stays until it is dismissed, or the user asks for something else.
 * @param {unknown} fault
 * @param {string} [message] In place of the fault's own.
 */
export function complain(fault, message) {
  if (fault instanceof Problem && fault.status === 401) {
    keepToken("");
    return location.reload();
  }
  const text = withoutFolders(message ?? (fault instanceof Error ? fault.message : String(fault)));
  const click = () => part("unused-files").click();
  const remedies = fault instanceof QuotaProblem ? [make("button", { class: "small", click }, say("unused"))] : [];
  part("toast").replaceChildren(
    make("p", {}, text),
    ...remedies,
    iconButton("close", say("dismiss"), "dismiss", dismiss),
  );
}

export function dismiss() {
  part("toast").replaceChildren();
}

/** @param {string} path */
export function hideFolderOf(path) {
  const folder = path.slice(0, -fileName(path).length);
  if (folder.length > 1) folders.add(folder);
}

/** @param {string} text */
export function withoutFolders(text) {
  const longestFirst = [...folders].sort((a, b) => b.length - a.length);
  return longestFirst.reduce((rest, folder) => rest.replaceAll(folder, ""), text);
}

/** @param {string} path */
export function fileName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}
