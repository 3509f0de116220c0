// Scrubs through a session's log, and forks it at any event.

import { get, routeOf } from "../api.js";
import { byId, field, fill, make } from "../dom.js";
import { showError } from "../notices.js";
import { ask } from "../session.js";
import { changed, state } from "../state.js";
import { formatDuration, language, translate } from "../i18n.js";
import { drawRequest } from "./request.js";
import { waterfall } from "./waterfall.js";

/** The list shows the page of this many that holds the chosen event, however long the log. */
const EVENTS_A_PAGE = 200;

/** @type {{session: string, events: LogEvent[], spans: Span[]}} */
let log = { session: "", events: [], spans: [] };
let [loaded, isLoading] = ["", false];
/** An index into the events; endless to stay at the latest. */
let cursor = Infinity;

export function startInspector() {
  field("scrub").addEventListener("input", () => goTo(Number(field("scrub").value)));
  byId("event-before").addEventListener("click", () => goTo(place() - 1));
  byId("event-after").addEventListener("click", () => goTo(place() + 1));
  byId("fork-form").addEventListener("submit", async (event) => {
    event.preventDefault();
    const fork = { at: log.events[place()]?.seq, input: field("fork-input").value, background: true };
    if (await ask(routeOf(log.session, "fork"), fork)) field("fork-input").value = "";
  });
}

export function drawInspector() {
  if (byId("app").dataset.view !== "inspect") return;
  load();
  const [{ session, events, spans }, index] = [log, place()];
  const event = session === state.id ? events[index] : undefined;
  byId("inspector").classList.toggle("loading", !event);
  if (!event) return;
  const past = events.slice(0, index + 1);
  Object.assign(field("scrub"), { max: events.length - 1, value: index, ariaValueText: `${event.seq} ${event.type}` });
  byId("event-place").textContent = translate("inspect.place", {
    seq: event.seq,
    last: events.at(-1)?.seq ?? 0,
    turn: event.turn_id,
  });
  fill(byId("totals"), [session, index], () => totals(past));
  const toSeq = (/** @type {number} */ seq) => goTo(events.findIndex((other) => other.seq === seq));
  fill(byId("spans"), [session, index, events.length], () => waterfall(spans, event, toSeq));
  fill(byId("events"), [session, index, events.length], () => {
    const first = index - (index % EVENTS_A_PAGE);
    queueMicrotask(showChosenRow);
    return events.slice(first, first + EVENTS_A_PAGE).map((each, offset) => row(each, first + offset));
  });
  fill(byId("event"), [session, event.seq], () => [
    make("h2", {}, make("code", {}, event.type), make("small", {}, new Date(event.ts).toLocaleString(language))),
    make("pre", { tabindex: 0 }, JSON.stringify(event.payload, null, 2)),
  ]);
  drawRequest(session, past.findLast(({ type }) => type === "model_request")?.seq);
}

async function load() {
  const { id, session, work } = state;
  const version = JSON.stringify([id, session?.last_event_id, [...work.values()].at(-1)?.calls]);
  if (version === loaded || isLoading || !session) return;
  [loaded, isLoading] = [version, true];
  try {
    const [events, spans] = await Promise.all([get(routeOf(id, "log")), get(routeOf(id, "spans"))]);
    if (id !== log.session) cursor = Infinity;
    log = { session: id, events, spans };
  } catch (problem) {
    showError(problem);
  }
  isLoading = false;
  changed();
}

function place() {
  return Math.min(cursor, log.events.length - 1);
}

/** @param {number} index */
function goTo(index) {
  cursor = index >= log.events.length - 1 ? Infinity : Math.max(index, 0);
  changed();
}

/** Scrolls the list alone, so that the slider stays under the pointer. */
function showChosenRow() {
  const [list, chosen] = [byId("events"), byId("events").querySelector("[aria-current]")?.parentElement];
  if (!chosen) return;
  list.scrollTop = Math.min(
    chosen.offsetTop,
    Math.max(list.scrollTop, chosen.offsetTop + chosen.offsetHeight - list.clientHeight),
  );
}

/**
 * @param {LogEvent} event
 * @param {number} index
 */
function row({ seq, type, payload }, index) {
  const gist =
    payload.tool ?? payload.name ?? payload.text ?? payload.content ?? payload.status ?? payload.thread ?? "";
  const attributes = { "aria-current": index === place(), "data-key": seq, tabindex: index === place() ? 0 : -1 };
  const cells = [make("small", {}, String(seq)), make("code", {}, type), make("span", {}, String(gist).slice(0, 200))];
  return make("li", {}, make("button", { ...attributes, class: "plain", click: () => goTo(index) }, ...cells));
}

/** @param {LogEvent[]} events */
function totals(events) {
  /** @type {Usage[]} */
  const usages = events.flatMap(({ type, payload }) => (type === "model_response" && payload.reply?.Ok?.usage) || []);
  const sum = (/** @type {keyof Usage} */ name) => usages.reduce((total, usage) => total + (usage[name] ?? 0), 0);
  // Time between turns, and before a resume, was spent waiting for a person.
  const isWork = (/** @type {LogEvent} */ event, /** @type {number} */ index) =>
    index > 0 &&
    events[index - 1].type !== "session_ended" &&
    !["user_message", "session_resumed", "session_forked"].includes(event.type);
  const gaps = events.map((event, index) =>
    isWork(event, index) ? Date.parse(event.ts) - Date.parse(events[index - 1].ts) : 0,
  );
  const figures = {
    time: formatDuration(gaps.reduce((total, gap) => total + gap, 0)),
    calls: events.filter(({ type }) => type === "tool_call").length,
    input: sum("input_tokens"),
    cached: sum("cached_tokens"),
    output: sum("output_tokens"),
    cost: usages.some(({ cost }) => cost !== undefined) ? sum("cost").toFixed(4) : "–",
  };
  return Object.entries(figures).map(([name, figure]) =>
    make(
      "div",
      { class: "card" },
      make("dt", {}, translate(`total.${name}`)),
      make("dd", {}, figure.toLocaleString(language)),
    ),
  );
}
