// Sends a request so that it takes effect once, even if its response is lost.

import { post, Problem } from "./api.js";

const RETRIES_MILLISECONDS = [500, 1500];

/**
 * The last request, if no answer to it came. The user may send it again.
 * @type {{meaning: string, key: string, body: object} | null}
 */
let unanswered = null;

/**
 * @param {string} route
 * @param {object} body
 */
export async function postOnce(route, body) {
  // The lost request itself may have moved the session on, so `event_id` does not make it another.
  const meaning = JSON.stringify([route, { ...body, event_id: undefined }]);
  const request = unanswered?.meaning === meaning ? unanswered : { meaning, key: newKey(), body };
  unanswered = null;
  for (const delay of [...RETRIES_MILLISECONDS, null]) {
    try {
      return await post(route, request.body, request.key);
    } catch (problem) {
      const mayHaveArrived = problem instanceof Problem && problem.isOutage;
      if (mayHaveArrived && delay === null) unanswered = request;
      if (!mayHaveArrived || delay === null) throw problem;
      await new Promise((resolve) => setTimeout(resolve, delay));
    }
  }
}

/** `randomUUID` is missing from a page that came over plain HTTP. */
function newKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
