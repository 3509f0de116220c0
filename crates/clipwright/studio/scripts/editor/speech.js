// What is said: sentences to strike, and subtitles to mend.

import { icon, iconButton, make } from "../dom.js";
import { call } from "../session.js";
import { changed, state } from "../state.js";
import { formatTimecode, translate } from "../i18n.js";
import { seek } from "./player.js";

/** Names the cue that is being rewritten. */
export let editedCue = "";

/** @param {Timeline} timeline */
export function sentenceList(timeline) {
  const { sentences } = timeline;
  if (!sentences) return offer("words.unknown", "words.find", "list_sentences");
  if (sentences.length === 0) return make("p", { class: "empty" }, translate("words.none"));
  const row = (/** @type {Stretch & {text: string}} */ sentence, /** @type {number} */ index) => {
    const { text } = sentence;
    const strike = () => call("strike_sentence", { at: middleOf(sentence) });
    const button = iconButton("strike", translate("words.strike", { text }), `strike ${index}`, strike);
    button.classList.add("edits");
    return make("li", { class: "line" }, timeButton(timeline, sentence, index), make("p", {}, text), button);
  };
  return make("ol", { class: "rows" }, ...sentences.map(row));
}

/** @param {Timeline} timeline */
export function cueList(timeline) {
  if (timeline.cues.length === 0) return offer("subtitles.none", "subtitles.add", "generate_subtitles");
  const row = (/** @type {Timeline["cues"][number]} */ cue, /** @type {number} */ index) => {
    const text = cue.lines.join("\n");
    const [name, key] = [`${state.id} ${cue.start} ${text}`, `mend ${index}`];
    const opener = iconButton("pen", translate("subtitles.mend", { text }), key, () => showCueEditor(name));
    const body = name === editedCue ? [cueEditor(cue, text, key)] : [make("p", {}, text), opener];
    return make("li", { class: "line" }, timeButton(timeline, cue, index), ...body);
  };
  return make("ol", { class: "rows" }, ...timeline.cues.map(row));
}

/**
 * The editor has the key of the button that opened it, so that the focus goes there and back.
 * @param {Stretch} cue
 * @param {string} text
 * @param {string} key
 */
function cueEditor(cue, text, key) {
  const save = async () => {
    if (input.value === text || (await call("mend_subtitle", { at: middleOf(cue), text: input.value })))
      showCueEditor("");
  };
  const keydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.isComposing || event.keyCode === 229) return;
    if (event.key === "Escape") showCueEditor("");
    if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      save();
    }
  };
  const input = make(
    "textarea",
    { rows: 2, maxlength: 500, "aria-label": translate("subtitles.text"), "data-key": key, keydown },
    text,
  );
  return make(
    "div",
    { class: "mender" },
    input,
    make("button", { class: "primary edits", click: save }, translate("save")),
    make("button", { click: () => showCueEditor("") }, translate("run.cancel")),
  );
}

/** @param {string} name */
function showCueEditor(name) {
  editedCue = name;
  changed();
}

/**
 * @param {Timeline} timeline
 * @param {Stretch} stretch
 * @param {number} index
 */
function timeButton({ is_out_of_date }, { start }, index) {
  const attributes = {
    class: "plain time",
    disabled: is_out_of_date,
    "data-key": `seek ${index}`,
    click: () => seek(start),
  };
  return make(
    "button",
    { ...attributes, "aria-label": translate("seek", { time: formatTimecode(start) }) },
    formatTimecode(start),
  );
}

/**
 * @param {string} lack
 * @param {string} remedy
 * @param {string} tool
 */
function offer(lack, remedy, tool) {
  const button = make(
    "button",
    { class: "edits", "data-key": tool, click: () => call(tool, {}) },
    icon("sound"),
    translate(remedy),
  );
  return make("div", { class: "empty" }, make("p", {}, translate(lack)), button);
}

/** @param {Stretch} stretch */
function middleOf({ start, end }) {
  return Math.round(500 * (start + end)) / 1000;
}
