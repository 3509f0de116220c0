// Follows a session's events, across lost connections and restarts. `EventSource` can send no token.

import { Problem, routeOf, send } from "./api.js";

const RETRY_MILLISECONDS = 1500;

/**
 * @typedef {object} Listener
 * @property {(name: string, data: Args) => void} onFrame
 * @property {(isConnected: boolean) => void} onConnection
 */

/**
 * Ends when aborted, and throws if the service refuses.
 * @param {string} session
 * @param {Listener} listener
 * @param {AbortSignal} signal
 */
export async function follow(session, { onFrame, onConnection }, signal) {
  let lastId = "";
  while (!signal.aborted) {
    // A browser has six connections to a host for all its tabs, so one that is out of sight gives its own up.
    const hidden = new AbortController();
    document.addEventListener("visibilitychange", () => hidden.abort(), { once: true, signal });
    if (document.hidden) {
      await new Promise((resolve) => hidden.signal.addEventListener("abort", resolve));
      continue;
    }
    try {
      const response = await send(routeOf(session, "events?follow=true"), {
        headers: { "last-event-id": lastId },
        signal: AbortSignal.any([signal, hidden.signal]),
      });
      onConnection(true);
      for await (const { id, event, data } of framesOf(response)) {
        if (signal.aborted) return;
        lastId = id ?? lastId;
        if (event && data) onFrame(event, JSON.parse(data));
      }
    } catch (error) {
      if (error instanceof Problem && !error.isOutage && error.status !== 429) throw error;
    }
    if (signal.aborted || hidden.signal.aborted) continue;
    onConnection(false);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
  }
}

/**
 * @param {Response} response
 * @returns {AsyncGenerator<Record<string, string | undefined>>}
 */
async function* framesOf(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) {
    const blocks = (unfinished + read.value).split("\n\n");
    unfinished = blocks.pop() ?? "";
    for (const block of blocks) {
      yield Object.fromEntries(block.split("\n").map((line) => line.split(/: ?(.*)/s, 2)));
    }
  }
}
