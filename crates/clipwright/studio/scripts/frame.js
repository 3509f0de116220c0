// The bar at the top: the title, the run's progress and controls, and the choice of view.

import { routeOf } from "./api.js";
import { byId, fill, make } from "./dom.js";
import { announce } from "./notices.js";
import { ask } from "./session.js";
import { isBusy, linkTo, may, state } from "./state.js";
import { labelOf, translate } from "./i18n.js";

/** Other calls by hand are over before a bar could be read. */
const SLOW_TOOLS = ["export_video", "list_sentences"];

export function startFrame() {
  byId("pause").addEventListener("click", () => ask(routeOf(state.id, "pause"), {}));
  byId("cancel").addEventListener("click", () => ask(routeOf(state.id, "cancel"), {}));
  byId("resume").addEventListener("click", () => ask(routeOf(state.id, "resume"), { background: true }));
  byId("skip").addEventListener("click", () => byId("message").focus());
}

export function drawFrame() {
  const { id, session, timeline, isConnected } = state;
  /** @type {ViewName[]} */
  const all = ["chat", "edit", "inspect"];
  const views = all.filter((view) => ({ chat: true, edit: timeline, inspect: id && may("inspect") })[view]);
  const view = views.includes(state.view) ? state.view : "chat";
  Object.assign(byId("app").dataset, { view, busy: isBusy(), hasTimeline: Boolean(timeline), isNew: !id });
  byId("title").textContent = session?.title ?? (id ? "" : translate("sessions.new"));
  document.title = session ? `${session.title} · Clipwright` : "Clipwright";
  fill(byId("offline"), isConnected, () => [!isConnected && translate("offline")]);
  byId("views").hidden = views.length < 2;
  fill(byId("views"), [id, views, view], () =>
    views.map((name) => {
      const link = { href: linkTo(id, name), "aria-current": name === view && "page", "data-key": name };
      // Where there is room, the chat stands beside the editor, and one link serves both.
      const wide = name === "edit" && make("span", { class: "wide" }, translate("view.studio"));
      return make("a", link, make("span", { class: wide && "narrow" }, translate(`view.${name}`)), wide);
    }),
  );
  drawActivity();
}

function drawActivity() {
  const { session, progress } = state;
  const [status, turn] = [session?.status ?? "completed", session?.turns.at(-1)];
  const isRunning = status === "running";
  const isQuick = isRunning && turn?.call && !SLOW_TOOLS.includes(turn.call.tool) && !progress;
  const hadFocus = byId("activity").contains(document.activeElement);
  byId("activity").hidden = Boolean(isQuick) || ["completed", "failed", "cancelled"].includes(status);
  byId("pause").hidden = byId("activity-progress").hidden = !isRunning;
  byId("resume").hidden = !["paused", "interrupted"].includes(status);
  if (hadFocus && !document.activeElement?.checkVisibility()) {
    ["resume", "pause", "message"]
      .map(byId)
      .find((control) => control.checkVisibility())
      ?.focus();
  }

  const tool = state.work.get(turn?.turn ?? 0)?.calls.findLast((call) => call.state === "running")?.tool;
  const doing = progress ? progress.stage : tool && labelOf("tool", tool);
  const text =
    (isRunning && doing) || translate(session?.waiting_for === "callback" ? "status.callback" : `status.${status}`);
  if (isRunning && !isQuick && text !== byId("activity-text").textContent) announce(text);
  byId("activity-text").textContent = text;
  if (progress) byId("activity-progress").setAttribute("value", String(progress.share));
  else byId("activity-progress").removeAttribute("value");
}
