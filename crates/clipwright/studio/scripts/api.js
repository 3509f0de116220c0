// Talks to the service. URLs are relative, since it may be mounted under a prefix.

import { translate } from "./i18n.js";

const ROOT = "api/v1/";
const TOKEN_KEY = `clipwright.token ${location.pathname}`;
/** Its value changes whenever the user signs out. Each tab notes the one under which it got its token. */
const SIGN_OUT_KEY = `clipwright.signed-out ${location.pathname}`;

// A tab that was closed or asleep during a sign-out heard nothing of it.
const lastSignOut = localStorage.getItem(SIGN_OUT_KEY) ?? "";
if ((sessionStorage.getItem(SIGN_OUT_KEY) ?? "") !== lastSignOut) sessionStorage.removeItem(TOKEN_KEY);
sessionStorage.setItem(SIGN_OUT_KEY, lastSignOut);
addEventListener("storage", ({ key }) => key === SIGN_OUT_KEY && location.reload());

let token = sessionStorage.getItem(TOKEN_KEY) ?? localStorage.getItem(TOKEN_KEY) ?? "";

export class Problem extends Error {
  /**
   * @param {number} status 0 if no answer came.
   * @param {string} [body]
   */
  constructor(status, body = "") {
    super(detailOf(body) ?? (status ? translate("fault.status", { status }) : translate("fault.unreachable")));
    this.status = status;
  }

  /** A proxy answers so for a service that is down. */
  get isOutage() {
    return [0, 502, 503, 504].includes(this.status);
  }
}

export class QuotaProblem extends Problem {
  /** @param {string} message */
  constructor(message) {
    super(413);
    this.message = message;
  }
}

export function hasToken() {
  return token !== "";
}

/**
 * @param {string} given Empty to forget it.
 * @param {Storage} [storage]
 */
export function keepToken(given, storage = sessionStorage) {
  if (given === token && storage === sessionStorage) return;
  token = given;
  for (const each of [sessionStorage, localStorage]) each.removeItem(TOKEN_KEY);
  if (given) storage.setItem(TOKEN_KEY, given);
}

/** Signs out in every tab of this browser. */
export function signOut() {
  keepToken("");
  localStorage.setItem(SIGN_OUT_KEY, String(Date.now()));
  location.reload();
}

/**
 * @param {string} session
 * @param {string} [rest]
 */
export function routeOf(session, rest) {
  return `agent/sessions/${encodeURIComponent(session)}${rest ? `/${rest}` : ""}`;
}

/**
 * A URL for media elements, which can send no header.
 * @param {string} route
 * @param {Record<string, string>} query With the ticket.
 */
export function mediaUrl(route, query) {
  return `${ROOT}${route}?${new URLSearchParams(query)}`;
}

/** @param {string} route */
export async function get(route) {
  return (await send(route)).json();
}

/**
 * @param {string} route
 * @param {object} [body]
 * @param {string} [key] The service does what is asked only once for each.
 */
export async function post(route, body = {}, key = "") {
  const headers = { "content-type": "application/json", "idempotency-key": key };
  const response = await send(route, { method: "POST", headers, body: JSON.stringify(body) });
  return response.json().catch(() => Promise.reject(new Problem(0)));
}

/**
 * @param {string} route
 * @param {RequestInit} [options]
 */
export async function send(route, options = {}) {
  const headers = { ...options.headers, authorization: `Bearer ${token}`, "clipwright-personal": "true" };
  const response = await fetch(ROOT + route, { ...options, headers }).catch(() => null);
  if (!response?.ok) throw problemOf(response?.status ?? 0, await response?.text());
  return response;
}

/**
 * `fetch` cannot tell how much of a body has gone.
 * @param {File} file
 * @param {(share: number) => void} onProgress
 * @param {AbortSignal} signal
 * @returns {Promise<{id: string, path: string}>}
 */
export function upload(file, onProgress, signal) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", `${ROOT}files?name=${encodeURIComponent(file.name)}`);
    request.setRequestHeader("authorization", `Bearer ${token}`);
    request.setRequestHeader("content-type", "application/octet-stream");
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / Math.max(total, 1));
    request.onloadend = () => {
      if (request.status === 201) resolve(JSON.parse(request.responseText));
      else reject(problemOf(request.status, request.responseText));
    };
    signal.throwIfAborted();
    signal.onabort = () => request.abort();
    request.send(file);
  });
}

/**
 * @param {number} status
 * @param {string} [body]
 */
function problemOf(status, body = "") {
  // A body that is too large has the same status.
  const isOverQuota = status === 413 && body.includes("storage quota");
  return isOverQuota ? new QuotaProblem(translate("fault.quota")) : new Problem(status, body);
}

/** @param {string} body */
function detailOf(body) {
  try {
    return JSON.parse(body).detail;
  } catch {
    return undefined;
  }
}
