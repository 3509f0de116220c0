// The list of sessions, and the page's settings. On a narrow screen it is a drawer.

import { signOut } from "./api.js";
import { fill, icon, iconButton, make, part } from "./dom.js";
import { complain } from "./notices.js";
import { removeSession } from "./removal.js";
import { listSessions } from "./session.js";
import { linkTo, state } from "./state.js";
import { showUnusedFiles } from "./unused-files.js";
import { moment, say } from "./words.js";

const THEME_KEY = "clipwright.theme";

export function startSidebar() {
  const { dataset } = document.documentElement;
  dataset.theme = localStorage.getItem(THEME_KEY) ?? "";
  part("theme").addEventListener("click", () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const wanted = (dataset.theme || system) === "dark" ? "light" : "dark";
    // Back at the system's own, it follows the system again.
    localStorage.setItem(THEME_KEY, (dataset.theme = wanted === system ? "" : wanted));
  });
  part("unused-files").addEventListener("click", () => showUnusedFiles().catch(complain));
  part("sign-out").addEventListener("click", signOut);
  part("menu").addEventListener("click", () => showDrawer(true));
  part("scrim").addEventListener("click", () => showDrawer(false));
  part("sidebar").addEventListener("keydown", ({ key }) => key === "Escape" && showDrawer(false));
  part("sidebar").addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest("a")) showDrawer(false);
  });
  addEventListener("resize", () => part("menu").offsetParent || showDrawer(false));
  // Sessions that are not open have no stream.
  document.addEventListener("visibilitychange", () => state.me && !document.hidden && listSessions(0).catch(() => {}));
}

export function drawSidebar() {
  const { sessions, id, hasMoreSessions } = state;
  const click = () => listSessions(sessions.length).catch(complain);
  const inputs = sessions.map((each) => [each.session_id, each.status, each.title, each.updated]);
  fill(part("sessions"), [inputs, id, hasMoreSessions], () => [
    ...sessions.map(row),
    sessions.length === 0 && make("li", { class: "quiet none" }, say("sessions.none")),
    hasMoreSessions &&
      make("li", {}, make("button", { class: "plain", "data-key": "more", click }, say("sessions.more"))),
  ]);
}

/** @param {Summary} summary */
function row(summary) {
  const { session_id: id, title, status, updated, forked_from } = summary;
  const notes = make(
    "small",
    { class: "row" },
    forked_from && make("span", { class: "row" }, icon("fork"), say("sessions.fork")),
    updated && make("span", {}, moment(updated)),
    status !== "completed" && make("span", { class: `status ${status}` }, say(`status.${status}`)),
  );
  const link = { href: linkTo(id), "aria-current": id === state.id && "page", "data-key": id };
  return make(
    "li",
    {},
    make("a", link, make("span", {}, title), notes),
    iconButton("trash", say("sessions.remove"), `remove ${id}`, () => removeSession(summary).catch(complain)),
  );
}

/** @param {boolean} isOpen */
function showDrawer(isOpen) {
  if (part("app").classList.contains("drawer") === isOpen) return;
  part("app").classList.toggle("drawer", isOpen);
  part("top").inert = part("work").inert = isOpen;
  part(isOpen ? "new-session" : "menu").focus();
}
