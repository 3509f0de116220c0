// Asks before something is deleted.

import { make } from "./dom.js";
import { size, translate } from "./i18n.js";

/**
 * @param {string} label
 * @param {Child[]} content
 * @param {string} keep What the button says that deletes nothing.
 * @param {HTMLButtonElement | false} remove The button that deletes, if there is anything to delete.
 * @returns {Promise<boolean>} Whether the user pressed `remove`.
 */
export function confirmDeletion(label, content, keep, remove) {
  const close = make("button", { autofocus: true, click: () => dialog.close() }, keep);
  /** @type {HTMLDialogElement} */
  const dialog = make(
    "dialog",
    { class: "card", "aria-label": label },
    ...content,
    make("div", { class: "row choices" }, close, remove),
  );
  if (remove) remove.addEventListener("click", () => dialog.close("delete"));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "delete");
    });
  });
}

/**
 * @param {StoredFile} file
 * @param {HTMLInputElement} [tick]
 */
export function fileRow(file, tick) {
  const name = make("span", {}, file.name);
  return make(
    "li",
    { class: "row" },
    tick ? make("label", { class: "row" }, tick, name) : name,
    make("small", {}, `${translate(`files.${file.kind}`)} · ${size(file.size)}`),
  );
}

/** @param {StoredFile[]} files */
export function totalSize(files) {
  return size(files.reduce((sum, file) => sum + file.size, 0));
}
