// The conversation: each request, the work on it, and its reply.

import { routeOf } from "../api.js";
import { byId, fill, icon, make } from "../dom.js";
import { fileName, withoutFolders } from "../notices.js";
import { ask, urlOf } from "../session.js";
import { linkTo, state } from "../state.js";
import { labelOf, translate } from "../i18n.js";
import { approval } from "./approval.js";
import { account, replyOf } from "./reply.js";
import { steps, unknownOutcomes } from "./steps.js";

/** Pixels. A reader who has scrolled further up than this is left there. */
const NEAR_THE_END = 80;

export function drawTurns() {
  const [list, scroller, turns] = [byId("turns"), byId("scroller"), state.session?.turns ?? []];
  const [below, card] = [scroller.scrollTop - latestPosition(), openApproval()];
  while (list.children.length > turns.length) list.lastChild?.remove();
  turns.forEach((turn, index) => {
    const item = /** @type {HTMLElement} */ (list.children[index] ?? list.appendChild(make("li")));
    const [work, isLast] = [state.work.get(turn.turn), index === turns.length - 1];
    const status = isLast ? state.session?.status : (turn.report?.status ?? "interrupted");
    const inputs = [
      state.id,
      turn.turn,
      turn.questions.length,
      turn.report?.output,
      turn.unfinished,
      work,
      status,
      isLast && state.session?.last_event_id,
      state.ticket,
    ];
    fill(item, inputs, () => [
      ...(turn.call ? [byHand(turn.call, status)] : request(turn)),
      ...turn.questions.flatMap(answered),
      !turn.call && steps(turn, work, status === "running"),
      ...unknownOutcomes(turn, work),
      ...(turn.report ? ending(turn, turn.report, isLast) : [work?.text && make("p", { class: "reply" }, work.text)]),
    ]);
  });
  const isReadingCard = below > 1 && card !== null && card === openApproval();
  if (below > -NEAR_THE_END && !isReadingCard && turns.length) scrollToLatest();
}

export function scrollToLatest() {
  byId("scroller").scrollTop = latestPosition();
}

/** The end, unless a card that waits is taller than the view: that is read from its start, before its buttons show. */
function latestPosition() {
  const { scrollHeight, clientHeight } = byId("scroller");
  return Math.min(scrollHeight - clientHeight, openApproval()?.offsetTop ?? Infinity);
}

function openApproval() {
  return /** @type {HTMLElement | null} */ (byId("turns").querySelector(".notice.open"));
}

/** @param {Artifact} artifact */
export function download(artifact) {
  const { name, kind } = artifact;
  const label = `${labelOf("kind", kind)} · ${name.split(".").at(-1)?.toUpperCase()}`;
  const link = { class: "chip", href: urlOf(artifact), download: name, title: name, "data-key": name };
  return make("a", link, icon("download"), make("span", {}, labelOf("kind", kind) === kind ? name : label));
}

/** @param {Turn} turn */
function request({ input, files }) {
  const chip = (/** @type {string} */ path) =>
    make("li", { class: "chip" }, icon("clip"), make("span", {}, fileName(path)));
  return [
    make("p", { class: "said" }, input),
    files.length > 0 && make("ul", { class: "chips given" }, ...files.map(chip)),
  ];
}

/**
 * @param {Call} call
 * @param {Status | undefined} status
 */
function byHand({ tool, args }, status) {
  const [change, ...others] = tool === "arrange_clips" ? (args.changes ?? []) : [];
  const edge = args.start_by ? "start" : "end";
  const by = Number(args[`${edge}_by`]);
  let text = labelOf("tool", tool);
  if (change?.change === "drop" && others.length === 0) text = translate("hand.drop", { clip: change.clip });
  if (tool === "nudge_clip")
    text = translate(`hand.${edge}.${by < 0 ? "earlier" : "later"}`, { clip: args.clip, by: Math.abs(by) });
  if (tool === "mend_subtitle") text = translate("hand.mend", { text: args.text });
  const mark =
    status === "running" ? make("i", { class: "mark running" }) : icon(tool === "export_video" ? "play" : "pen");
  return make("p", { class: "by-hand" }, mark, make("span", {}, text));
}

/** @param {Turn["questions"][number]} exchange */
function answered({ question, answer }) {
  return [question && make("p", { class: "reply" }, withoutFolders(question)), make("p", { class: "said" }, answer)];
}

/**
 * @param {Turn} turn
 * @param {Report} report
 * @param {boolean} isLast
 * @returns {Child[]}
 */
function ending(turn, report, isLast) {
  const { status, artifacts } = report;
  const text = replyOf(report);
  if (status === "waiting" && report.asks_approval)
    return [approval(report, isLast && state.session?.status === "waiting")];
  // The service says why, if the pause is its own.
  if (status === "paused" && text !== status)
    return [make("p", { class: "notice" }, text.replace(/^paused/, translate("status.paused")))];
  if (status === "paused" || status === "cancelled")
    return [make("p", { class: "quiet" }, translate(`status.${status}`))];
  if (status === "failed") {
    const click = () => ask(routeOf(state.id, "resume"), { background: true });
    const retry =
      isLast && !turn.call && make("button", { class: "small", "data-key": "retry", click }, translate("run.retry"));
    return [make("div", { class: "notice failed" }, make("p", {}, text), retry)];
  }
  const isRender = state.editsVideo && artifacts.length > 0;
  const isSaidAbove = turn.call && state.editsVideo && status === "completed";
  return [
    !isSaidAbove &&
      text &&
      (isRender ? account(text) : make("p", { class: status === "waiting" ? "notice" : "reply" }, text)),
    isRender &&
      isLast &&
      make("a", { class: "button watch", href: linkTo(state.id, "edit") }, icon("play"), translate("watch")),
    artifacts.length > 0 && make("div", { class: "chips" }, ...artifacts.map(download)),
  ];
}
