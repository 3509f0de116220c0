// Where the user writes and drops files, and the greeting that stands above it in a new session.

import { byId, field, fill, icon, make } from "../dom.js";
import { showError } from "../notices.js";
import { ask } from "../session.js";
import { changed, isBusy, linkTo, state } from "../state.js";
import { labelOf, translate } from "../i18n.js";
import { arrived, attach, drawAttachments, forget } from "./attachments.js";
import { scrollToLatest } from "./turns.js";

const EXAMPLES = ["highlight", "tighten", "upright", "montage"];

let waitsForFiles = false;

export function startComposer() {
  const [message, picker] = [field("message"), field("picker")];
  byId("composer").addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  message.addEventListener("keydown", (event) => {
    // An input method uses Enter to choose its characters; Safari tells that only by the key code.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    submit();
  });
  message.addEventListener("input", changed);
  byId("attach").addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    attach(picker.files ?? []);
    picker.value = "";
    message.focus();
  });
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    byId("drop-cover").hidden = false;
  });
  byId("drop-cover").addEventListener("dragleave", () => (byId("drop-cover").hidden = true));
  addEventListener("drop", (event) => {
    byId("drop-cover").hidden = true;
    if (!event.dataTransfer?.files.length || !state.me) return;
    event.preventDefault();
    attach(event.dataTransfer.files);
    if (state.id) location.hash = linkTo(state.id);
    message.focus();
  });
}

export function drawComposer() {
  const { id, session, editsVideo } = state;
  const usual = editsVideo ? (id ? "chat.hint.more" : "chat.hint.video") : "chat.hint";
  field("message").placeholder = labelOf("chat.hint", session?.waiting_for ?? "", translate(usual));
  byId("send").ariaDisabled = String(!canSend());
  byId("send").classList.toggle("spinning", waitsForFiles);
  drawAttachments();
  fill(byId("welcome"), [Boolean(id), editsVideo], () => (id ? [] : welcome()));
}

function canSend() {
  return !isBusy() && !waitsForFiles && !waitsForApproval() && field("message").value.trim() !== "";
}

/** Only the card decides. A message stays in the box until it has. */
function waitsForApproval() {
  return state.session?.waiting_for === "approval";
}

async function submit() {
  if (waitsForApproval()) showError(translate("approval.first"));
  if (!canSend()) return;
  // With the event's id, the message answers no question that has been asked since.
  const [message, session, event_id] = [field("message"), state.id, state.session?.last_event_id];
  waitsForFiles = true;
  changed();
  const files = await arrived();
  waitsForFiles = false;
  const input = message.value;
  const body = { input: input.trim(), files, session_id: session || undefined, event_id, background: true };
  if (files && session === state.id && (await ask("agent/chat", body))) {
    forget(files);
    if (message.value === input) message.value = "";
    scrollToLatest();
  }
  changed();
}

function welcome() {
  if (!state.editsVideo) return [make("h2", {}, translate("welcome.agent"))];
  const example = (/** @type {string} */ name) => {
    const click = () => {
      field("message").value = translate(`example.${name}`);
      field("message").focus();
      changed();
    };
    return make("button", { click }, translate(`example.${name}`));
  };
  return [
    make("h2", {}, translate("welcome")),
    make(
      "button",
      { id: "drop-zone", click: () => field("picker").click() },
      icon("upload"),
      make("strong", {}, translate("welcome.drop")),
      make("span", { class: "quiet" }, translate("welcome.kinds")),
    ),
    make("div", { id: "examples" }, ...EXAMPLES.map(example)),
  ];
}
