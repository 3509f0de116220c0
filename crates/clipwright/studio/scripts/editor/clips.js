// The clips: as a strip under the player, and as a list with the reason for each and the means to change it.

import { fill, iconButton, make, part } from "../dom.js";
import { call } from "../session.js";
import { state } from "../state.js";
import { clock, language, say } from "../words.js";
import { seek } from "./player.js";
import { thumbnail } from "./thumbnails.js";

const STEPS = [0.1, 0.5, 2];
/** Across the whole strip. */
const STRIP_THUMBNAILS = 10;

/** Seconds. */
let step = 0.5;

/** @param {Timeline} timeline */
export function drawStrip(timeline) {
  const block = (/** @type {Clip} */ clip, /** @type {number} */ index) => {
    const count = Math.round((STRIP_THUMBNAILS * clip.duration) / timeline.duration + 0.3);
    const pictures = Array.from({ length: count }, (_, nth) => thumbnail(timeline, clip, (nth + 0.5) / count));
    const click = (/** @type {MouseEvent} */ { clientX }) => {
      const { left, width } = element.getBoundingClientRect();
      if (!timeline.is_out_of_date) seek(clip.at + (clip.duration * (clientX - left)) / width);
    };
    const element = make(
      "div",
      { title: reasonOf(clip), click },
      ...pictures,
      count > 0 && make("b", {}, String(index + 1)),
    );
    element.style.flexGrow = String(clip.duration * 1000);
    return element;
  };
  fill(part("strip-clips"), [state.id, timeline.clips, timeline.sources, timeline.is_out_of_date], () =>
    timeline.clips.map(block),
  );
}

export function stepChooser() {
  const option = (/** @type {number} */ value) =>
    make("option", { value, selected: value === step }, say("seconds", { count: value }));
  const change = (/** @type {{target: HTMLSelectElement}} */ { target }) => (step = Number(target.value));
  return make(
    "label",
    { class: "row quiet" },
    make("span", {}, say("clip.step")),
    make("select", { "data-key": "step", change }, ...STEPS.map(option)),
  );
}

/** @param {Timeline} timeline */
export function clipList(timeline) {
  const row = (/** @type {Clip} */ clip, /** @type {number} */ index) => {
    const number = index + 1;
    const picture = { class: "thumbnail", "aria-label": say("clip.show", { number }), "data-key": `show ${number}` };
    const notes = [
      clip.short && say("short", { number: clip.short }),
      timeline.sources[clip.source].name,
      say("seconds", { count: clip.duration.toFixed(1) }),
    ];
    const drop = () => call("arrange_clips", { changes: [{ change: "drop", clip: number }] });
    const dropper = iconButton("trash", say("clip.drop", { number }), `drop ${number}`, drop);
    dropper.classList.add("edits");
    dropper.disabled = timeline.clips.length === 1;
    return make(
      "li",
      { class: "clip" },
      make(
        "button",
        { ...picture, disabled: timeline.is_out_of_date, click: () => seek(clip.at) },
        thumbnail(timeline, clip, 0.5),
        make("b", {}, String(number)),
      ),
      make(
        "div",
        { class: "about" },
        make("p", {}, reasonOf(clip)),
        make(
          "small",
          {},
          notes.filter(Boolean).join(" · "),
          clip.is_pinned && make("span", { class: "badge" }, say("clip.pinned")),
        ),
      ),
      make("div", { class: "edges row" }, edge(clip, number, "start"), edge(clip, number, "end")),
      dropper,
    );
  };
  return make("ol", { class: "rows" }, ...timeline.clips.map(row));
}

/**
 * @param {Clip} clip
 * @param {number} number
 * @param {"start" | "end"} which
 */
function edge(clip, number, which) {
  const button = (/** @type {"earlier" | "later"} */ way) => {
    const nudge = () => call("nudge_clip", { clip: number, [`${which}_by`]: way === "later" ? step : -step });
    return iconButton(
      way === "later" ? "right" : "left",
      say(`clip.${which}.${way}`, { number }),
      `${which} ${way} ${number}`,
      nudge,
    );
  };
  const time = make("span", {}, make("small", {}, say(`clip.${which}`)), clock(clip[which]));
  return make("div", { class: "edge edits" }, button("earlier"), time, button("later"));
}

/** @param {Clip} clip */
function reasonOf(clip) {
  return clip.why[language] || say("clip.as_asked");
}
