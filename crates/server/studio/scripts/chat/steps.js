// A turn's plan and calls as one list.

import { icon, make } from "../dom.js";
import { state } from "../state.js";
import { lapse, nameOf, say } from "../words.js";

/** @typedef {{text: string, state: string, thought?: string}} Row */

/**
 * Open while the turn runs, and folded away afterwards.
 * @param {Turn} turn
 * @param {Work | undefined} work
 * @param {boolean} isRunning
 */
export function steps(turn, work, isRunning) {
  const rows = rowsOf(work?.plan ?? turn.plan, work?.calls ?? [], turn.report?.status === "completed");
  if (rows.length === 0) {
    return (
      isRunning &&
      !work?.text &&
      make("p", { class: "by-hand" }, make("i", { class: "mark running" }), say("status.running"))
    );
  }
  const item = (/** @type {Row} */ row) => {
    const shown = row.state === "running" && !isRunning ? "waiting" : row.state;
    const sign = (shown === "done" && icon("check")) || (shown === "failed" && icon("close"));
    const mark = make("i", { class: `mark ${shown}`, role: "img", "aria-label": say(`step.${shown}`) }, sign);
    return make(
      "li",
      { class: shown },
      mark,
      make("span", {}, row.text, row.thought && make("small", {}, row.thought)),
    );
  };
  const summary = [say("steps", { count: rows.length }), turn.report && lapse(turn.report.duration_ms)];
  return make(
    "details",
    { class: "steps", open: isRunning, "data-key": `steps ${isRunning}` },
    make("summary", { "data-key": "summary" }, summary.filter(Boolean).join(" · ")),
    make("ol", {}, ...rows.map(item)),
  );
}

/**
 * Each planned step takes the first call of its tool that no earlier step has. The other calls follow.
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
    const known = tool ? nameOf("tool", tool, "") : state.editsVideo && nameOf("goal", id, "");
    return { text: known || goal || tool || id, state: call?.state ?? (isCompleted ? "done" : "waiting") };
  });
  // A step with no tool leaves no call, but is over once a later one has begun.
  const lastBegun = planned.findLastIndex(({ state }) => state !== "waiting");
  planned.forEach((row, index) => index < lastBegun && !plan?.steps[index].tool && (row.state = "done"));
  return [...planned, ...unplanned.map(({ tool, state, thought }) => ({ text: nameOf("tool", tool), state, thought }))];
}
