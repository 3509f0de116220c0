// The text of a reply.

import { make } from "../dom.js";
import { withoutFolders } from "../notices.js";

const HEADING = /[:：]$/;

/**
 * The reply without its list of files and that list's heading, since links take their place.
 * @param {Report} report
 */
export function replyOf({ output, artifacts }) {
  const lines = output.split("\n");
  const isFile = (/** @type {number} */ index) => artifacts.some(({ path }) => path === lines[index]?.trim());
  const kept = lines.filter((line, index) => !isFile(index) && !(isFile(index + 1) && HEADING.test(line)));
  return withoutFolders(kept.join("\n")).trim();
}

/**
 * The account of a render, a fact to a paragraph. Its numbered lists are folded away, since the editor shows the clips.
 * @param {string} text
 */
export function account(text) {
  /** @type {(block: string, index: number) => HTMLElement[]} */
  const partsOf = (block, index) => {
    const [heading, ...rest] = block.split("\n");
    if (!HEADING.test(heading) || !rest[0]?.startsWith("1. "))
      return block.split("\n").map((line) => make("p", {}, line));
    const summary = make("summary", { "data-key": `heading ${index}` }, heading.replace(HEADING, ""));
    return [make("details", { "data-key": `list ${index}` }, summary, make("p", {}, rest.join("\n")))];
  };
  return make("div", { class: "account" }, ...text.split(/\n{2,}/).flatMap(partsOf));
}
