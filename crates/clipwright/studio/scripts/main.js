// Lets the user in, and starts the page.

import { get, hasToken, keepToken, Problem } from "./api.js";
import { drawComposer, startComposer } from "./chat/composer.js";
import { drawTurns } from "./chat/turns.js";
import { byId, field } from "./dom.js";
import { drawEditor } from "./editor/editor.js";
import { drawFrame, startFrame } from "./frame.js";
import { drawInspector, startInspector } from "./inspector/inspector.js";
import { showError } from "./notices.js";
import { listSessions, open, renewTicketIfOld } from "./session.js";
import { drawSidebar, startSidebar } from "./sidebar.js";
import { changed, onChange, state } from "./state.js";
import { loadStrings, switchLanguage, translate } from "./i18n.js";

const UPKEEP_MILLISECONDS = 60_000;

function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const token = address.get("token");
  if (token) {
    keepToken(token);
    // So that it is in no bookmark, and no link that is copied.
    history.replaceState(null, "", location.pathname);
    if (state.me) location.reload();
    else enter();
  } else if (state.me) {
    const view = address.get("view");
    state.view = view === "edit" || view === "inspect" ? view : "chat";
    open(address.get("session") ?? "");
    changed();
  }
  return Boolean(token);
}

async function enter() {
  try {
    const [me, tools] = await Promise.all([get("me"), get("tools")]);
    const editsVideo = tools.some((/** @type {{name: string}} */ { name }) => name === "export_video");
    Object.assign(state, { me, editsVideo });
  } catch (problem) {
    const isRefused = problem instanceof Problem && problem.status === 401;
    if (isRefused) keepToken("");
    return askForToken(isRefused ? translate("token.wrong") : /** @type {Error} */ (problem).message);
  }
  [byId("entrance").hidden, byId("app").hidden] = [true, false];
  field("token").value = "";
  await listSessions(0).catch(showError);
  followAddress();
}

/** @param {string} fault */
function askForToken(fault) {
  byId("entrance").hidden = false;
  byId("token-fault").textContent = fault;
  field("token").select();
}

startSidebar();
await loadStrings();
startFrame();
startComposer();
startInspector();
onChange(drawFrame, drawSidebar, drawTurns, drawComposer, drawEditor, drawInspector);
addEventListener("hashchange", followAddress);
setInterval(renewTicketIfOld, UPKEEP_MILLISECONDS);
for (const button of document.querySelectorAll("[data-switch-language]")) {
  button.addEventListener("click", () => switchLanguage().then(changed, showError));
}
byId("token-form").addEventListener("submit", (event) => {
  event.preventDefault();
  keepToken(field("token").value.trim(), field("remember").checked ? localStorage : sessionStorage);
  enter();
});
if (!followAddress()) {
  if (hasToken()) enter();
  else askForToken("");
}
