// A turn's plan and calls as one list.

import { icon, make } from "../dom.js";
import { state } from "../state.js";
import { formatDuration, labelOf, translate } from "../i18n.js";

/** @typedef {{text: string, state: string, thought?: string}} Row */

/** @type {Record<string, import("../dom.js").Icon | undefined>} */
const SIGNS = { done: "check", failed: "close", denied: "close", outcome_unknown: "warning" };
/** The states that a sign alone would not explain. */
const NOTED = ["outcome_unknown", "stopped", "not_run", "denied"];

/**
 * Open while the turn runs, and folded away afterwards.
 * @param {Turn} turn
 * @param {Work | undefined} work
 * @param {boolean} isRunning
 */
export function steps(turn, work, isRunning) {
  const rows = rowsOf(work?.plan ?? turn.plan, callsOf(turn, work), turn.report?.status === "completed");
  if (rows.length === 0) {
    return (
      isRunning &&
      !work?.text &&
      make("p", { class: "by-hand" }, make("i", { class: "mark running" }), translate("status.running"))
    );
  }
  const item = (/** @type {Row} */ row) => {
    const shown = row.state === "running" && !isRunning ? "waiting" : row.state;
    const sign = SIGNS[shown] && icon(SIGNS[shown]);
    const note = NOTED.includes(shown) && make("small", {}, translate(`step.${shown}`));
    const mark = make("i", { class: `mark ${shown}`, role: "img", "aria-label": translate(`step.${shown}`) }, sign);
    return make(
      "li",
      { class: shown },
      mark,
      make("span", {}, row.text, note, row.thought && make("small", {}, row.thought)),
    );
  };
  const summary = [translate("steps", { count: rows.length }), turn.report && formatDuration(turn.report.duration_ms)];
  return make(
    "details",
    { class: "steps", open: isRunning, "data-key": `steps ${isRunning}` },
    make("summary", { "data-key": "summary" }, summary.filter(Boolean).join(" · ")),
    make("ol", {}, ...rows.map(item)),
  );
}

/**
 * A warning for each tool whose call may have taken effect with no result to show for it.
 * @param {Turn} turn
 * @param {Work | undefined} work
 */
export function unknownOutcomes(turn, work) {
  const unknown = callsOf(turn, work).filter((call) => call.state === "outcome_unknown");
  const tools = new Set(unknown.map(({ tool }) => labelOf("tool", tool)));
  return [...tools].map((tool) => make("p", { class: "notice warning" }, translate("step.check", { tool })));
}

/**
 * The stream tells of results, and the turn what became of the calls that have none.
 * @param {Turn} turn
 * @param {Work | undefined} work
 */
function callsOf({ unfinished }, work) {
  const settled = (/** @type {Work["calls"][number]} */ call) =>
    call.state === "running" ? { ...call, state: unfinished[call.id] ?? call.state } : call;
  return (work?.calls ?? []).map(settled);
}

/**
 * Each planned step takes the first call of its tool that no earlier step has. Calls from before the plan began go first, and
 * the others last.
 * @param {Plan | null} plan
 * @param {Work["calls"]} calls
 * @param {boolean} isCompleted
 * @returns {Row[]}
 */
function rowsOf(plan, calls, isCompleted) {
  const unplanned = [...calls];
  /** @type {Row[]} */
  const planned = (plan?.steps ?? []).map(({ id, goal, tool }) => {
    const index = unplanned.findIndex((call) => call.tool === tool);
    const [call] = index < 0 ? [] : unplanned.splice(index, 1);
    const known = tool ? labelOf("tool", tool, "") : state.editsVideo && labelOf("goal", id, "");
    return { text: known || goal || tool || id, state: call?.state ?? (isCompleted ? "done" : "waiting") };
  });
  // A step with no tool leaves no call, but is over once a later one has begun.
  const lastBegun = planned.findLastIndex(({ state }) => state !== "waiting");
  planned.forEach((row, index) => index < lastBegun && !plan?.steps[index].tool && (row.state = "done"));
  const others = unplanned.map(({ tool, state, thought }) => ({ text: labelOf("tool", tool), state, thought }));
  const firstPlanned = calls.findIndex((call) => !unplanned.includes(call));
  const earlier = plan?.steps[0]?.tool ? others.splice(0, firstPlanned < 0 ? others.length : firstPlanned) : [];
  return [...earlier, ...planned, ...others];
}
