// The bar at the top: the title, the run's progress and controls, and the choice of view.

import { routeOf } from "./api.js";
import { fill, make, part } from "./dom.js";
import { announce } from "./notices.js";
import { ask } from "./session.js";
import { isBusy, linkTo, may, state } from "./state.js";
import { nameOf, say } from "./words.js";

/** Other calls by hand are over before a bar could be read. */
const SLOW_TOOLS = ["export_video", "list_sentences"];

export function startFrame() {
  part("pause").addEventListener("click", () => ask(routeOf(state.id, "pause"), {}));
  part("cancel").addEventListener("click", () => ask(routeOf(state.id, "cancel"), {}));
  part("resume").addEventListener("click", () => ask(routeOf(state.id, "resume"), { background: true }));
  part("skip").addEventListener("click", () => part("message").focus());
}

export function drawFrame() {
  const { id, session, timeline, isConnected } = state;
  /** @type {ViewName[]} */
  const all = ["chat", "edit", "inspect"];
  const views = all.filter((view) => ({ chat: true, edit: timeline, inspect: id && may("inspect") })[view]);
  const view = views.includes(state.view) ? state.view : "chat";
  Object.assign(part("app").dataset, { view, busy: isBusy(), hasTimeline: Boolean(timeline), isNew: !id });
  part("title").textContent = session?.title ?? (id ? "" : say("sessions.new"));
  document.title = session ? `${session.title} · Clipwright` : "Clipwright";
  fill(part("offline"), isConnected, () => [!isConnected && say("offline")]);
  part("views").hidden = views.length < 2;
  fill(part("views"), [id, views, view], () =>
    views.map((name) => {
      const link = { href: linkTo(id, name), "aria-current": name === view && "page", "data-key": name };
      // Where there is room, the chat stands beside the editor, and one link serves both.
      const wide = name === "edit" && make("span", { class: "wide" }, say("view.studio"));
      return make("a", link, make("span", { class: wide && "narrow" }, say(`view.${name}`)), wide);
    }),
  );
  drawActivity();
}

function drawActivity() {
  const { session, progress } = state;
  const [status, turn] = [session?.status ?? "completed", session?.turns.at(-1)];
  const isRunning = status === "running";
  const isQuick = isRunning && turn?.call && !SLOW_TOOLS.includes(turn.call.tool) && !progress;
  const hadFocus = part("activity").contains(document.activeElement);
  part("activity").hidden = Boolean(isQuick) || ["completed", "failed", "cancelled"].includes(status);
  part("pause").hidden = part("activity-progress").hidden = !isRunning;
  part("resume").hidden = !["paused", "interrupted"].includes(status);
  if (hadFocus && !document.activeElement?.checkVisibility()) {
    ["resume", "pause", "message"]
      .map(part)
      .find((control) => control.checkVisibility())
      ?.focus();
  }

  const tool = state.work.get(turn?.turn ?? 0)?.calls.findLast((call) => call.state === "running")?.tool;
  const doing = progress ? progress.stage : tool && nameOf("tool", tool);
  const text =
    (isRunning && doing) || say(session?.waiting_for === "callback" ? "status.callback" : `status.${status}`);
  if (isRunning && !isQuick && text !== part("activity-text").textContent) announce(text);
  part("activity-text").textContent = text;
  if (progress) part("activity-progress").setAttribute("value", String(progress.share));
  else part("activity-progress").removeAttribute("value");
}
