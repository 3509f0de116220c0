// The files that will go with the next message.

import { get, QuotaProblem, send, upload } from "../api.js";
import { byId, fill, iconButton, make } from "../dom.js";
import { announce, hideFolderOf, showError } from "../notices.js";
import { changed, state } from "../state.js";
import { size, translate } from "../i18n.js";

/**
 * @typedef {object} Attachment
 * @property {number} key
 * @property {File} file
 * @property {HTMLProgressElement} bar
 * @property {AbortController} stop
 * @property {string} [id] Once it has arrived.
 */

/** @type {Attachment[]} */
let attachments = [];
let count = 0;
/** Files upload one at a time: a browser has few connections to a host, and the rest of the page needs some. */
let uploading = Promise.resolve();

/** @param {Iterable<File>} files */
export function attach(files) {
  const most = state.me?.largest_upload_bytes ?? 0;
  for (const file of files) {
    if (file.size > most) {
      showError(translate("files.too_large", { name: file.name, most: size(most) }));
      continue;
    }
    const bar = make("progress", { value: 0, "aria-label": file.name });
    const attachment = { key: count++, file, bar, stop: new AbortController() };
    attachments.push(attachment);
    uploading = uploading.then(() => store(attachment));
  }
  changed();
}

/** Their ids once all have arrived, or `null` if one did not: the request would mean something else without it. */
export async function arrived() {
  const wanted = [...attachments];
  await uploading;
  return wanted.every((each) => attachments.includes(each)) ? wanted.map(({ id }) => id ?? "") : null;
}

/** No session uses these yet, but one is about to. */
export function attachedIds() {
  return attachments.map(({ id }) => id);
}

/** @param {string[]} sent */
export function forget(sent) {
  attachments = attachments.filter(({ id }) => !id || !sent.includes(id));
}

export function drawAttachments() {
  const inputs = attachments.map(({ key, id }) => [key, id]);
  fill(byId("attachments"), inputs, () =>
    attachments.map((attachment) => {
      const { key, file, bar, id } = attachment;
      return make(
        "li",
        { class: "chip" },
        make("span", {}, file.name),
        id ? make("small", {}, size(file.size)) : bar,
        iconButton("close", translate("files.remove", { name: file.name }), String(key), () => remove(attachment)),
      );
    }),
  );
}

/** @param {Attachment} attachment */
async function store(attachment) {
  const { file, bar, stop } = attachment;
  if (stop.signal.aborted) return;
  try {
    await checkRoomFor(file);
    const stored = await upload(file, (share) => (bar.value = share), stop.signal);
    attachment.id = stored.id;
    hideFolderOf(stored.path);
    announce(translate("files.arrived", { name: file.name }));
  } catch (problem) {
    if (!stop.signal.aborted)
      showError(problem, translate("files.failed", { name: file.name, why: /** @type {Error} */ (problem).message }));
    remove(attachment);
  }
  changed();
}

/**
 * The service refuses such an upload at its start, and a browser that is still sending may not show why.
 * @param {File} file
 */
async function checkRoomFor(file) {
  /** @type {Me} */
  const { limits, stored_bytes } = await get("me");
  const room = Math.max(0, (limits.storage_bytes ?? Infinity) - (stored_bytes ?? 0));
  if (file.size > room) throw new QuotaProblem(translate("files.no_room", { room: size(room) }));
}

/** @param {Attachment} attachment */
function remove(attachment) {
  attachment.stop.abort();
  attachments = attachments.filter((other) => other !== attachment);
  const route = attachment.id?.split("/").slice(-2).map(encodeURIComponent).join("/");
  if (route) send(`files/${route}`, { method: "DELETE" }).catch(showError);
  changed();
}
