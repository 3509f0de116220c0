// What is said: sentences to strike, and subtitles to mend.

import { icon, iconButton, make } from "../dom.js";
import { call } from "../session.js";
import { changed, state } from "../state.js";
import { clock, say } from "../words.js";
import { seek } from "./player.js";

/** Names the cue that is being rewritten. */
export let mending = "";

/** @param {Timeline} timeline */
export function sentenceList(timeline) {
  const { sentences } = timeline;
  if (!sentences) return offer("words.unknown", "words.find", "list_sentences");
  if (sentences.length === 0) return make("p", { class: "empty" }, say("words.none"));
  const row = (/** @type {Stretch & {text: string}} */ sentence, /** @type {number} */ index) => {
    const { text } = sentence;
    const strike = () => call("strike_sentence", { at: middleOf(sentence) });
    const button = iconButton("strike", say("words.strike", { text }), `strike ${index}`, strike);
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
    const opener = iconButton("pen", say("subtitles.mend", { text }), key, () => showMender(name));
    const body = name === mending ? [mender(cue, text, key)] : [make("p", {}, text), opener];
    return make("li", { class: "line" }, timeButton(timeline, cue, index), ...body);
  };
  return make("ol", { class: "rows" }, ...timeline.cues.map(row));
}

/**
 * It has the key of the button that opened it, so that the focus goes there and back.
 * @param {Stretch} cue
 * @param {string} text
 * @param {string} key
 */
function mender(cue, text, key) {
  const save = async () => {
    if (input.value === text || (await call("mend_subtitle", { at: middleOf(cue), text: input.value }))) showMender("");
  };
  const keydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.isComposing || event.keyCode === 229) return;
    if (event.key === "Escape") showMender("");
    if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      save();
    }
  };
  const input = make(
    "textarea",
    { rows: 2, maxlength: 500, "aria-label": say("subtitles.text"), "data-key": key, keydown },
    text,
  );
  return make(
    "div",
    { class: "mender" },
    input,
    make("button", { class: "primary edits", click: save }, say("save")),
    make("button", { click: () => showMender("") }, say("run.cancel")),
  );
}

/** @param {string} name */
function showMender(name) {
  mending = name;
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
  return make("button", { ...attributes, "aria-label": say("seek", { time: clock(start) }) }, clock(start));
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
    say(remedy),
  );
  return make("div", { class: "empty" }, make("p", {}, say(lack)), button);
}

/** @param {Stretch} stretch */
function middleOf({ start, end }) {
  return Math.round(500 * (start + end)) / 1000;
}
