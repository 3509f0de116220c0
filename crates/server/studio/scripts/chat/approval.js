// Asks the user to approve a call or a plan.

import { routeOf } from "../api.js";
import { make } from "../dom.js";
import { withoutFolders } from "../notices.js";
import { ask } from "../session.js";
import { may, state } from "../state.js";
import { say } from "../words.js";

const CALL_QUESTION = /^Run (\S+) with (\{.*\})\? \(yes or no\)$/s;

/**
 * @param {string} question
 * @param {boolean} isOpen
 */
export function approval(question, isOpen) {
  const reason = make("textarea", {
    rows: 1,
    placeholder: say("approval.reason"),
    "aria-label": say("approval.reason"),
    "data-key": "reason",
  });
  // With the id, a click on a question that has since been answered elsewhere decides no other.
  const event_id = state.session?.last_event_id;
  const decide = (/** @type {boolean} */ approved) => () =>
    ask(routeOf(state.id, "approve"), {
      approved,
      reason: reason.value.trim() || undefined,
      event_id,
      background: true,
    });
  const controls = [
    reason,
    make(
      "div",
      { class: "row" },
      make("button", { class: "primary", "data-key": "approve", click: decide(true) }, say("approval.approve")),
      make("button", { "data-key": "deny", click: decide(false) }, say("approval.deny")),
    ),
  ];
  return make(
    "div",
    { class: "notice", role: "group", "aria-label": say("approval") },
    make("strong", {}, say("approval")),
    ...approvalAsked(question),
    ...(!isOpen ? [] : may("approve") ? controls : [make("p", { class: "quiet" }, say("approval.not_yours"))]),
  );
}

/**
 * A question about a call as its tool and a table of its arguments; any other as it was put.
 * @param {string} question
 * @returns {Child[]}
 */
export function approvalAsked(question) {
  const [, tool, json] = question.match(CALL_QUESTION) ?? [];
  const args = tool && exactly(json);
  if (!args) return [make("p", {}, withoutFolders(question))];
  return [make("p", {}, say("approval.call", { tool })), valueOf(args)];
}

/**
 * `null` if it was abridged, or has a number that JavaScript would round: the user must see what will be run.
 * @param {string} json
 */
function exactly(json) {
  try {
    return /\d{16}/.test(json) ? null : JSON.parse(json);
  } catch {
    return null;
  }
}

/**
 * @param {unknown} value
 * @returns {Child}
 */
function valueOf(value) {
  if (Array.isArray(value)) return make("ol", {}, ...value.map((item) => make("li", {}, valueOf(item))));
  if (typeof value !== "object" || value === null) return String(value);
  const entries = Object.entries(value).flatMap(([name, item]) => [
    make("dt", {}, name),
    make("dd", {}, valueOf(item)),
  ]);
  return make("dl", { class: "facts" }, ...entries);
}
