// Asks before a session is deleted, and names the files that go with it.

import { get, routeOf, send } from "./api.js";
import { make } from "./dom.js";
import { open } from "./session.js";
import { changed, state } from "./state.js";
import { say, size } from "./words.js";

/** @param {Summary} summary */
export async function removeSession({ session_id: id, title }) {
  const choice = await confirmRemoval(title, await get(routeOf(id, "files")));
  if (!choice) return;
  if (id === state.id) {
    open("");
    location.replace("#");
  }
  await send(`${routeOf(id)}?files=${choice.withFiles}`, { method: "DELETE" });
  state.sessions = state.sessions.filter(({ session_id }) => session_id !== id);
  changed();
}

/**
 * @param {string} title
 * @param {SessionFile[]} files
 * @returns {Promise<{withFiles: boolean} | null>} `null` if the user keeps the session.
 */
function confirmRemoval(title, files) {
  const [own, shared] = [false, true].map((isShared) => files.filter(({ is_shared }) => is_shared === isShared));
  const tick = make("input", { type: "checkbox", checked: own.length > 0 });
  const total = size(own.reduce((sum, file) => sum + file.size, 0));
  /** @type {HTMLDialogElement} */
  const dialog = make(
    "dialog",
    { class: "card", "aria-label": say("sessions.remove") },
    make("p", {}, say("sessions.remove.sure", { title })),
    own.length > 0 && make("label", { class: "row" }, tick, say("sessions.remove.files", { size: total })),
    own.length > 0 && listOf(own),
    shared.length > 0 && make("p", { class: "quiet" }, say("sessions.remove.shared")),
    shared.length > 0 && listOf(shared),
    make(
      "div",
      { class: "row choices" },
      make("button", { autofocus: true, click: () => dialog.close() }, say("sessions.remove.no")),
      make("button", { class: "danger", click: () => dialog.close("delete") }, say("sessions.remove.yes")),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "delete" ? { withFiles: tick.checked } : null);
    });
  });
}

/** @param {SessionFile[]} files */
function listOf(files) {
  const item = (/** @type {SessionFile} */ file) =>
    make(
      "li",
      { class: "row" },
      make("span", {}, file.name),
      make("small", {}, `${say(`files.${file.kind}`)} · ${size(file.size)}`),
    );
  return make("ul", { tabindex: 0 }, ...files.map(item));
}
