// Lists the files that no session uses, and deletes those that the user ticks.

import { get, post } from "./api.js";
import { attachedIds } from "./chat/attachments.js";
import { confirmDeletion, fileRow, totalSize } from "./dialog.js";
import { make } from "./dom.js";
import { announce, dismiss } from "./notices.js";
import { translate } from "./i18n.js";

const FILES_A_PAGE = 500;

export async function showUnusedFiles() {
  const files = (await listUnused()).filter(({ id }) => !attachedIds().includes(id));
  dismiss();
  const ticks = files.map(() => make("input", { type: "checkbox", change: update }));
  const all = make("input", { type: "checkbox", change: tickAll });
  const remove = make("button", { class: "danger", disabled: true }, translate("unused.delete"));
  const ticked = () => files.filter((_, index) => ticks[index].checked);

  function tickAll() {
    for (const tick of ticks) tick.checked = all.checked;
    update();
  }

  function update() {
    all.checked = ticks.every((tick) => tick.checked);
    remove.disabled = ticked().length === 0;
  }

  const hasAny = files.length > 0;
  const content = [
    make("strong", {}, translate("unused")),
    make("p", {}, translate(hasAny ? "unused.about" : "unused.none")),
    hasAny && make("label", { class: "row" }, all, translate("unused.all", { size: totalSize(files) })),
    hasAny && make("ul", {}, ...files.map((file, index) => fileRow(file, ticks[index]))),
  ];
  if (!(await confirmDeletion(translate("unused"), content, translate("unused.close"), hasAny && remove))) return;
  const removed = await post("files/prune", { files: ticked().map(({ id }) => id) });
  announce(translate("unused.freed", { size: totalSize(removed) }));
}

async function listUnused() {
  /** @type {StoredFile[]} */
  const files = [];
  for (;;) {
    const page = await get(`files?unused=true&limit=${FILES_A_PAGE}&offset=${files.length}`);
    files.push(...page);
    if (page.length < FILES_A_PAGE) return files;
  }
}
