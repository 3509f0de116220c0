// Keeps the open session up to date, and sends what the user asks of it.

import { get, mediaUrl, post, Problem, routeOf } from "./api.js";
import { postOnce } from "./delivery.js";
import { announce, dismiss, hideFolderOf, showError, withoutFolders } from "./notices.js";
import { changed, isBusy, linkTo, noSession, state } from "./state.js";
import { follow } from "./stream.js";
import { translate } from "./i18n.js";

const SESSIONS_A_PAGE = 50;
/** A ticket lasts four hours. */
const TICKET_MILLISECONDS = 3 * 3600 * 1000;

let following = new AbortController();
let ticketIssued = 0;
let refreshing = Promise.resolve();
let isRefreshQueued = false;

/** @param {string} id Empty for one that has not begun. */
export function open(id) {
  if (id === state.id) return;
  following.abort();
  following = new AbortController();
  Object.assign(state, noSession(), { id, isConnected: true });
  if (!id) return;
  follow(id, { onFrame, onConnection }, following.signal).catch((problem) => {
    showError(problem);
    location.replace("#");
  });
}

/** Reads the session again. Readings go one at a time, so that none overtakes a later one. */
export function refresh() {
  if (!isRefreshQueued) {
    isRefreshQueued = true;
    refreshing = refreshing.then(read).catch((problem) => {
      // The stream tells of these.
      if (!(problem instanceof Problem && (problem.isOutage || problem.status === 404))) showError(problem);
    });
  }
  return refreshing;
}

/** @param {number} offset */
export async function listSessions(offset) {
  /** @type {Summary[]} */
  const page = await get(`agent/sessions?limit=${SESSIONS_A_PAGE}&offset=${offset}`);
  state.sessions = [...state.sessions.slice(0, offset), ...page];
  state.hasMoreSessions = page.length === SESSIONS_A_PAGE;
  changed();
}

/**
 * Goes to the session that answers, if that is a new one.
 * @param {string} route
 * @param {object} body
 * @returns {Promise<boolean>} Whether it was accepted.
 */
export async function ask(route, body) {
  if (state.isSending) return false;
  const asker = state.id;
  state.isSending = true;
  dismiss();
  changed();
  try {
    const { session_id: id } = await postOnce(route, body);
    if (id !== asker && state.id === asker) location.hash = linkTo(id);
    await refresh();
    return true;
  } catch (problem) {
    showError(problem);
    return false;
  } finally {
    state.isSending = false;
    changed();
  }
}

/**
 * An edit by hand. Its numbers are those of the timeline on show, so none is sent while that may be changing.
 * @param {string} tool
 * @param {Args} args
 */
export async function call(tool, args) {
  return !isBusy() && ask(routeOf(state.id, "calls"), { tool, args, background: true });
}

/** @param {Artifact} artifact */
export function urlOf({ name }) {
  return mediaUrl(routeOf(state.id, `artifacts/${encodeURIComponent(name)}`), { ticket: state.ticket });
}

export function renewTicketIfOld() {
  if (state.ticket && Date.now() - ticketIssued > TICKET_MILLISECONDS) refresh();
}

async function read() {
  isRefreshQueued = false;
  const { id } = state;
  if (!id) return listSessions(0);
  // In this order, a finished turn is never shown with the timeline from before it.
  /** @type {Session} */
  const session = await get(routeOf(id));
  const timeline = state.editsVideo ? await get(routeOf(id, "timeline")) : null;
  const isTicketGood = state.ticket && Date.now() - ticketIssued <= TICKET_MILLISECONDS;
  const ticket = isTicketGood ? state.ticket : (await post(routeOf(id, "ticket"))).ticket;
  if (id !== state.id) return;
  if (!isTicketGood) ticketIssued = Date.now();
  for (const { files, report } of session.turns) {
    [...files, ...(report?.artifacts ?? []).map(({ path }) => path)].forEach(hideFolderOf);
  }
  if (state.session && state.session.last_event_id !== session.last_event_id) announceEnd(session.turns.at(-1));
  Object.assign(state, { session, timeline, ticket });
  const listed = state.sessions.findIndex(({ session_id }) => session_id === id);
  if (listed < 0) state.sessions.unshift(session);
  else state.sessions[listed] = session;
  changed();
}

/** @param {Turn | undefined} turn */
function announceEnd(turn) {
  if (!turn?.report) return;
  const { status, output } = turn.report;
  if (turn.call && status === "failed") showError(output);
  else announce(`${translate(`status.${status}`)}. ${turn.call ? "" : withoutFolders(output)}`);
}

/** @param {boolean} isConnected */
function onConnection(isConnected) {
  state.isConnected = isConnected;
  if (isConnected) refresh();
  changed();
}

/**
 * @param {string} name
 * @param {Args} data
 */
function onFrame(name, data) {
  // Text and progress belong to the latest turn.
  const turn = data.turn ?? [...state.work.keys()].at(-1);
  const work = state.work.get(turn) ?? { plan: null, calls: [], thought: "", text: "" };
  state.work.set(turn, work);
  if (name === "text") work.text += data.text;
  else if (name === "progress") state.progress = { stage: data.stage, share: data.share };
  else if (name === "reset") work.text = "";
  else if (name === "step") onStep(work, data);
  else {
    if (name === "resumed") work.text = "";
    state.progress = null;
    refresh();
  }
  changed();
}

/**
 * @param {Work} work
 * @param {Args} step
 */
function onStep(work, step) {
  state.progress = null;
  if (step.type === "plan") work.plan = step.plan;
  if (step.type === "thought") work.thought = step.content;
  if (step.type === "action") {
    // A resumed turn makes a call again under its old id.
    const others = work.calls.filter(({ id }) => id !== step.call);
    work.calls = [...others, { id: step.call, tool: step.tool, state: "running", thought: work.thought }];
    work.thought = work.text = "";
  }
  const answered = step.type === "observation" && work.calls.find(({ id }) => id === step.call);
  if (answered) answered.state = stateAfter(step.error);
}

/**
 * @param {string | null} error
 * @returns {CallState}
 */
function stateAfter(error) {
  if (error === "outcome_unknown" || error === "denied") return error;
  return error ? "failed" : "done";
}
