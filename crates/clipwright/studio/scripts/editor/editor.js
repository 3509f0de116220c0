// The edit: its player, what is left to render, and the lists by which it is changed.

import { download } from "../chat/turns.js";
import { byId, fill, icon, make } from "../dom.js";
import { call } from "../session.js";
import { changed, state } from "../state.js";
import { formatTimecode, translate } from "../i18n.js";
import { clipList, drawStrip, stepChooser } from "./clips.js";
import { drawPlayer, latestRender, videoChooser } from "./player.js";
import { cueList, editedCue, sentenceList } from "./speech.js";

const PANELS = { clips: clipList, words: sentenceList, subtitles: cueList };

/** @type {keyof typeof PANELS} */
let panel = "clips";

export function drawEditor() {
  const { id, timeline, ticket } = state;
  drawPlayer();
  if (!timeline) return;
  drawStrip(timeline);
  const { duration, width, height, is_out_of_date, undo_to, redo_to, render_args, clips, sentences, cues } = timeline;
  const render = latestRender();
  fill(byId("render-bar"), [id, ticket, duration, width, height, is_out_of_date, undo_to, redo_to, render], () => {
    const again = () => call("export_video", render_args);
    const standing = is_out_of_date ? (render.length ? "render.stale" : "render.none") : "render.fresh";
    return [
      make(
        "div",
        { class: "standing" },
        make("strong", { class: is_out_of_date && "stale" }, translate(standing)),
        make("small", {}, `${formatTimecode(duration)} · ${width} × ${height}`),
      ),
      videoChooser(),
      typeof undo_to === "number" && historyButton("undo", "undo_edit"),
      typeof redo_to === "number" && historyButton("redo", "redo_edit"),
      is_out_of_date
        ? make(
            "button",
            { class: "primary edits", "data-key": "render", click: again },
            icon("play"),
            translate(render.length ? "render.again" : "render"),
          )
        : make("div", { class: "chips" }, ...render.slice(0, 3).map(download)),
    ];
  });
  const counts = { clips: clips.length, words: sentences?.length, subtitles: cues.length };
  fill(byId("panel-head"), [panel, counts], () => [
    make("div", { class: "segments" }, ...Object.entries(counts).map(([name, count]) => tab(name, count))),
    panel === "clips" && stepChooser(),
  ]);
  fill(byId("panel"), [id, ticket, panel, timeline, editedCue], () => [PANELS[panel](timeline)]);
}

/**
 * @param {"undo" | "redo"} name
 * @param {string} tool
 */
function historyButton(name, tool) {
  return make("button", { class: "edits", "data-key": name, click: () => call(tool, {}) }, icon(name), translate(name));
}

/**
 * @param {string} name
 * @param {number | undefined} count
 */
function tab(name, count) {
  const click = () => {
    panel = /** @type {keyof typeof PANELS} */ (name);
    changed();
  };
  const attributes = { "aria-pressed": String(name === panel), "data-key": name, click };
  return make("button", attributes, translate(`panel.${name}`), Boolean(count) && make("small", {}, String(count)));
}
