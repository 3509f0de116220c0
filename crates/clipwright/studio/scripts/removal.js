// Asks before a session is deleted, and names the files that go with it.

import { get, post, routeOf, send } from "./api.js";
import { confirmDeletion, fileRow, totalSize } from "./dialog.js";
import { make } from "./dom.js";
import { open } from "./session.js";
import { changed, state } from "./state.js";
import { translate } from "./i18n.js";

/** @param {Summary} summary */
export async function removeSession({ session_id: id, title }) {
  const files = await confirmRemoval(title, await get(routeOf(id, "files")));
  if (!files) return;
  if (id === state.id) {
    open("");
    location.replace("#");
  }
  await send(routeOf(id), { method: "DELETE" });
  try {
    // Files are deleted by id, since a render may have finished while the dialog was open.
    if (files.length > 0) await post("files/prune", { files: files.map((file) => file.id) });
  } finally {
    state.sessions = state.sessions.filter(({ session_id }) => session_id !== id);
    changed();
  }
}

/**
 * @param {string} title
 * @param {SessionFile[]} files
 * @returns {Promise<SessionFile[] | null>} The files to delete, or `null` if the user keeps the session.
 */
async function confirmRemoval(title, files) {
  const [own, shared] = [false, true].map((isShared) => files.filter(({ is_shared }) => is_shared === isShared));
  const tick = make("input", { type: "checkbox", checked: true });
  const content = [
    make("p", {}, translate("sessions.remove.sure", { title })),
    own.length > 0 &&
      make("label", { class: "row" }, tick, translate("sessions.remove.files", { size: totalSize(own) })),
    own.length > 0 && listOf(own),
    shared.length > 0 && make("p", { class: "quiet" }, translate("sessions.remove.shared")),
    shared.length > 0 && listOf(shared),
  ];
  const remove = make("button", { class: "danger" }, translate("sessions.remove.yes"));
  if (!(await confirmDeletion(translate("sessions.remove"), content, translate("sessions.remove.no"), remove)))
    return null;
  return tick.checked ? own : [];
}

/** @param {SessionFile[]} files */
function listOf(files) {
  return make("ul", { tabindex: 0 }, ...files.map((file) => fileRow(file)));
}
