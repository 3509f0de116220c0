// The clips: as a strip under the player, and as a list with the reason for each and the means to change it.

import { byId, fill, iconButton, make } from "../dom.js";
import { call } from "../session.js";
import { state } from "../state.js";
import { formatTimecode, language, translate } from "../i18n.js";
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
  fill(byId("strip-clips"), [state.id, timeline.clips, timeline.sources, timeline.is_out_of_date], () =>
    timeline.clips.map(block),
  );
}

export function stepChooser() {
  const option = (/** @type {number} */ value) =>
    make("option", { value, selected: value === step }, translate("seconds", { count: value }));
  const change = (/** @type {{target: HTMLSelectElement}} */ { target }) => (step = Number(target.value));
  return make(
    "label",
    { class: "row quiet" },
    make("span", {}, translate("clip.step")),
    make("select", { "data-key": "step", change }, ...STEPS.map(option)),
  );
}

/** @param {Timeline} timeline */
export function clipList(timeline) {
  const row = (/** @type {Clip} */ clip, /** @type {number} */ index) => {
    const number = index + 1;
    const picture = {
      class: "thumbnail",
      "aria-label": translate("clip.show", { number }),
      "data-key": `show ${number}`,
    };
    const notes = [
      clip.short && translate("short", { number: clip.short }),
      timeline.sources[clip.source].name,
      translate("seconds", { count: clip.duration.toFixed(1) }),
    ];
    const drop = () => call("arrange_clips", { changes: [{ change: "drop", clip: number }] });
    const dropper = iconButton("trash", translate("clip.drop", { number }), `drop ${number}`, drop);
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
          clip.is_pinned && make("span", { class: "badge" }, translate("clip.pinned")),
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
      translate(`clip.${which}.${way}`, { number }),
      `${which} ${way} ${number}`,
      nudge,
    );
  };
  const time = make("span", {}, make("small", {}, translate(`clip.${which}`)), formatTimecode(clip[which]));
  return make("div", { class: "edge edits" }, button("earlier"), time, button("later"));
}

/** @param {Clip} clip */
function reasonOf(clip) {
  return clip.why[language] || translate("clip.as_asked");
}
