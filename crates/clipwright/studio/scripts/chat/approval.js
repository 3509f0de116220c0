// Asks the user to approve a call or a plan.

import { routeOf } from "../api.js";
import { make } from "../dom.js";
import { withoutFolders } from "../notices.js";
import { ask } from "../session.js";
import { may, state } from "../state.js";
import { translate } from "../i18n.js";

/** The next card may appear under the pointer. It takes no decision this soon after the last, since nobody has read it. */
const SETTLE_MILLISECONDS = 1000;

/** A value past either of these scrolls by itself, so that it pushes no other field out of view. */
const [MOST_CHARACTERS, MOST_LINES] = [160, 4];

let lastDecided = { turn: "", name: "", at: -Infinity };

/**
 * @param {Report} report
 * @param {boolean} isOpen
 */
export function approval(report, isOpen) {
  const hash = report.approval?.hash;
  return make(
    "div",
    { class: isOpen ? "notice open" : "notice", role: "group", "aria-label": translate("approval") },
    make("strong", {}, translate("approval")),
    ...subjectOf(report),
    ...(!isOpen
      ? []
      : may("approve")
        ? controls(hash)
        : [make("p", { class: "quiet" }, translate("approval.not_yours"))]),
  );
}

/** @param {string | undefined} hash A session that has waited since an earlier release has none. */
function controls(hash) {
  const named = hash ? { approval_hash: hash } : { event_id: state.session?.last_event_id };
  // It is in each `data-key`, so that neither the focus nor a reason passes to the next card.
  const name = `${state.id} ${hash ?? named.event_id}`;
  const turn = `${state.id} ${state.session?.turns.length}`;
  const reason = make("textarea", {
    rows: 1,
    placeholder: translate("approval.reason"),
    "aria-label": translate("approval.reason"),
    "data-key": `reason ${name}`,
  });
  const decide = (/** @type {boolean} */ approved) => (/** @type {MouseEvent} */ event) => {
    // However slow the system lets a double click be, its second half decides nothing.
    if (event.detail > 1) return;
    lastDecided = { turn, name, at: performance.now() };
    const body = { approved, reason: reason.value.trim() || undefined, ...named, background: true };
    ask(routeOf(state.id, "approve"), body);
  };
  const followsAnother = lastDecided.turn === turn && lastDecided.name !== name;
  const wait = followsAnother ? lastDecided.at + SETTLE_MILLISECONDS - performance.now() : 0;
  const buttons = [
    make(
      "button",
      { class: "primary", "data-key": `approve ${name}`, click: decide(true) },
      translate("approval.approve"),
    ),
    make("button", { "data-key": `deny ${name}`, click: decide(false) }, translate("approval.deny")),
  ];
  for (const button of wait > 0 ? buttons : []) {
    button.disabled = true;
    setTimeout(() => (button.disabled = false), wait);
  }
  return [reason, make("div", { class: "row" }, ...buttons)];
}

/**
 * A call as its tool and a table of all its arguments. Anything else as it was put.
 * @param {Report} report
 * @returns {Child[]}
 */
function subjectOf({ approval, output }) {
  if (!approval?.call || hasRoundedNumber(approval.call.args)) return [make("p", {}, withoutFolders(output))];
  const { call, branch, preview } = approval;
  return [
    make(
      "p",
      {},
      translate(branch ? "approval.call.branch" : "approval.call", { tool: call.tool, branch: branch ?? "" }),
    ),
    Object.keys(call.args ?? {}).length > 0 && valueOf(call.args),
    preview && capped(make("pre", {}, preview), isLong(preview)),
  ];
}

/**
 * JavaScript rounds a long number, and the user must see what will be run.
 * @param {unknown} value
 * @returns {boolean}
 */
function hasRoundedNumber(value) {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return typeof value === "object" && value !== null && Object.values(value).some(hasRoundedNumber);
}

/**
 * @param {unknown} value
 * @returns {Child}
 */
function valueOf(value) {
  if (typeof value === "string" && value.trim()) return capped(value, isLong(value));
  if (typeof value !== "object" || value === null || Object.keys(value).length === 0) return JSON.stringify(value);
  if (Array.isArray(value)) {
    const list = make("ol", {}, ...value.map((item) => make("li", {}, valueOf(item))));
    return capped(list, value.length > MOST_LINES);
  }
  const entries = Object.entries(value).flatMap(([name, item]) => [
    make("dt", {}, name),
    make("dd", {}, valueOf(item)),
  ]);
  return make("dl", { class: "facts" }, ...entries);
}

/** @param {string} text */
function isLong(text) {
  return text.length > MOST_CHARACTERS || text.split("\n").length > MOST_LINES;
}

/**
 * @param {Child} content
 * @param {boolean} scrolls
 */
function capped(content, scrolls) {
  return scrolls ? make("div", { class: "long", tabindex: 0 }, content) : content;
}
