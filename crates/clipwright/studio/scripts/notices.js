// Tells the user what happened out of sight, and keeps the server's folders out of what they read.

import { keepToken, Problem, QuotaProblem } from "./api.js";
import { byId, iconButton, make } from "./dom.js";
import { translate } from "./i18n.js";

/** @type {Set<string>} */
const folders = new Set();

/**
 * Announces the text to screen readers.
 * @param {string} text
 */
export function announce(text) {
  byId("announcer").replaceChildren(make("p", {}, text));
}

/**
 * An error stays until it is dismissed, or the user asks for something else.
 * @param {unknown} fault
 * @param {string} [message] In place of the fault's own.
 */
export function showError(fault, message) {
  if (fault instanceof Problem && fault.status === 401) {
    keepToken("");
    return location.reload();
  }
  const text = withoutFolders(message ?? (fault instanceof Error ? fault.message : String(fault)));
  const click = () => byId("unused-files").click();
  const remedies =
    fault instanceof QuotaProblem ? [make("button", { class: "small", click }, translate("unused"))] : [];
  byId("toast").replaceChildren(
    make("p", {}, text),
    ...remedies,
    iconButton("close", translate("dismiss"), "dismiss", dismiss),
  );
}

export function dismiss() {
  byId("toast").replaceChildren();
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
