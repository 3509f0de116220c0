// The list of sessions, and the page's settings. On a narrow screen it is a drawer.

import { signOut } from "./api.js";
import { byId, fill, icon, iconButton, make } from "./dom.js";
import { showError } from "./notices.js";
import { removeSession } from "./removal.js";
import { listSessions } from "./session.js";
import { linkTo, state } from "./state.js";
import { showUnusedFiles } from "./unused-files.js";
import { formatTimestamp, translate } from "./i18n.js";

const THEME_KEY = "clipwright.theme";

export function startSidebar() {
  const { dataset } = document.documentElement;
  dataset.theme = localStorage.getItem(THEME_KEY) ?? "";
  byId("theme").addEventListener("click", () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const wanted = (dataset.theme || system) === "dark" ? "light" : "dark";
    // Back at the system's own, it follows the system again.
    localStorage.setItem(THEME_KEY, (dataset.theme = wanted === system ? "" : wanted));
  });
  byId("unused-files").addEventListener("click", () => showUnusedFiles().catch(showError));
  byId("sign-out").addEventListener("click", signOut);
  byId("menu").addEventListener("click", () => showDrawer(true));
  byId("scrim").addEventListener("click", () => showDrawer(false));
  byId("sidebar").addEventListener("keydown", ({ key }) => key === "Escape" && showDrawer(false));
  byId("sidebar").addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest("a")) showDrawer(false);
  });
  addEventListener("resize", () => byId("menu").offsetParent || showDrawer(false));
  // Sessions that are not open have no stream.
  document.addEventListener("visibilitychange", () => state.me && !document.hidden && listSessions(0).catch(() => {}));
}

export function drawSidebar() {
  const { sessions, id, hasMoreSessions } = state;
  const click = () => listSessions(sessions.length).catch(showError);
  const inputs = sessions.map((each) => [each.session_id, each.status, each.title, each.updated]);
  fill(byId("sessions"), [inputs, id, hasMoreSessions], () => [
    ...sessions.map(row),
    sessions.length === 0 && make("li", { class: "quiet none" }, translate("sessions.none")),
    hasMoreSessions &&
      make("li", {}, make("button", { class: "plain", "data-key": "more", click }, translate("sessions.more"))),
  ]);
}

/** @param {Summary} summary */
function row(summary) {
  const { session_id: id, title, status, updated, forked_from } = summary;
  const notes = make(
    "small",
    { class: "row" },
    forked_from && make("span", { class: "row" }, icon("fork"), translate("sessions.fork")),
    updated && make("span", {}, formatTimestamp(updated)),
    status !== "completed" && make("span", { class: `status ${status}` }, translate(`status.${status}`)),
  );
  const link = { href: linkTo(id), "aria-current": id === state.id && "page", "data-key": id };
  return make(
    "li",
    {},
    make("a", link, make("span", {}, title), notes),
    iconButton("trash", translate("sessions.remove"), `remove ${id}`, () => removeSession(summary).catch(showError)),
  );
}

/** @param {boolean} isOpen */
function showDrawer(isOpen) {
  if (byId("app").classList.contains("drawer") === isOpen) return;
  byId("app").classList.toggle("drawer", isOpen);
  byId("top").inert = byId("work").inert = isOpen;
  byId(isOpen ? "new-session" : "menu").focus();
}
