// The page's own sentences, in the reader's language, and how it writes times and numbers.

import { icon } from "./dom.js";

const LANGUAGE_KEY = "clipwright.language";

/** @type {Record<string, string>} */
let sentences = {};
export let language = localStorage.getItem(LANGUAGE_KEY) ?? (navigator.language.startsWith("zh") ? "zh" : "en");

export async function loadStrings() {
  sentences = await (await fetch(`studio/strings/${language}.json`)).json();
  document.documentElement.lang = language === "zh" ? "zh-CN" : "en";
  const marked = document.querySelectorAll("[data-text], [data-label]");
  for (const element of /** @type {NodeListOf<HTMLElement>} */ (marked)) {
    const { text, label, hint, icon: name } = element.dataset;
    const picture = name ? [icon(/** @type {import("./dom.js").Icon} */ (name))] : [];
    if (text || name) element.replaceChildren(...picture, text ? translate(text) : "");
    if (label) element.setAttribute("aria-label", translate(label));
    if (label && name) element.title = translate(label);
    if (hint) element.setAttribute("placeholder", translate(hint));
  }
}

export async function switchLanguage() {
  language = language === "zh" ? "en" : "zh";
  localStorage.setItem(LANGUAGE_KEY, language);
  await loadStrings();
}

/**
 * @param {string} key
 * @param {Record<string, string | number>} [values]
 */
export function translate(key, values = {}) {
  const sentence = (values.count === 1 && sentences[`${key}.one`]) || sentences[key] || key;
  return sentence.replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}

/**
 * The label for a name that the server chose, which the page may not know.
 * @param {string} group
 * @param {string} name
 * @param {string} [otherwise]
 */
export function labelOf(group, name, otherwise = name) {
  return sentences[`${group}.${name}`] ?? otherwise;
}

/**
 * A time as a player shows it: `1:05.3`.
 * @param {number} seconds
 */
export function formatTimecode(seconds) {
  const tenths = Math.round(seconds * 10);
  const [hours, minutes] = [Math.floor(tenths / 36000), Math.floor(tenths / 600) % 60];
  const rest = ((tenths % 600) / 10).toFixed(1).padStart(4, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

/** @param {number} milliseconds */
export function formatDuration(milliseconds) {
  if (milliseconds < 1000) return translate("milliseconds", { count: Math.round(milliseconds) });
  return translate("seconds", { count: (milliseconds / 1000).toFixed(1) });
}

/** @param {number} bytes */
export function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${Number((bytes / 1000 ** power).toFixed(1))} ${["B", "kB", "MB", "GB"][power]}`;
}

/**
 * The time of day if it was today, and else the date.
 * @param {string} timestamp
 */
export function formatTimestamp(timestamp) {
  const then = new Date(timestamp);
  const isToday = then.toDateString() === new Date().toDateString();
  return then.toLocaleString(language, isToday ? { timeStyle: "short" } : { dateStyle: "medium" });
}
