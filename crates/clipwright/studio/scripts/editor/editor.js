// The edit: its player, what is left to render, and the lists by which it is changed.

import { download } from "../chat/turns.js";
import { fill, icon, make, part } from "../dom.js";
import { call } from "../session.js";
import { changed, state } from "../state.js";
import { clock, say } from "../words.js";
import { clipList, drawStrip, stepChooser } from "./clips.js";
import { drawPlayer, latestRender, videoChooser } from "./player.js";
import { cueList, mending, sentenceList } from "./speech.js";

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
  fill(part("render-bar"), [id, ticket, duration, width, height, is_out_of_date, undo_to, redo_to, render], () => {
    const again = () => call("export_video", render_args);
    const standing = is_out_of_date ? (render.length ? "render.stale" : "render.none") : "render.fresh";
    return [
      make(
        "div",
        { class: "standing" },
        make("strong", { class: is_out_of_date && "stale" }, say(standing)),
        make("small", {}, `${clock(duration)} · ${width} × ${height}`),
      ),
      videoChooser(),
      typeof undo_to === "number" && historyButton("undo", "undo_edit"),
      typeof redo_to === "number" && historyButton("redo", "redo_edit"),
      is_out_of_date
        ? make(
            "button",
            { class: "primary edits", "data-key": "render", click: again },
            icon("play"),
            say(render.length ? "render.again" : "render"),
          )
        : make("div", { class: "chips" }, ...render.slice(0, 3).map(download)),
    ];
  });
  const counts = { clips: clips.length, words: sentences?.length, subtitles: cues.length };
  fill(part("panel-head"), [panel, counts], () => [
    make("div", { class: "segments" }, ...Object.entries(counts).map(([name, count]) => tab(name, count))),
    panel === "clips" && stepChooser(),
  ]);
  fill(part("panel"), [id, ticket, panel, timeline, mending], () => [PANELS[panel](timeline)]);
}

/**
 * @param {"undo" | "redo"} name
 * @param {string} tool
 */
function historyButton(name, tool) {
  return make("button", { class: "edits", "data-key": name, click: () => call(tool, {}) }, icon(name), say(name));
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
  return make("button", attributes, say(`panel.${name}`), Boolean(count) && make("small", {}, String(count)));
}
