// The request that the model was last sent, to read and exactly.

import { routeOf, send } from "../api.js";
import { byId, fill, make } from "../dom.js";
import { showError } from "../notices.js";
import { changed } from "../state.js";
import { translate } from "../i18n.js";

/** `text` is as the service sent it: parsing would round large numbers. */
let fetched = { route: "", text: "" };
let isLoading = false;

/**
 * @param {string} session
 * @param {number | undefined} seq That of a `model_request` event.
 */
export function drawRequest(session, seq) {
  const heading = (/** @type {Child} */ note) => make("h2", {}, translate("request"), make("small", {}, note));
  if (seq === undefined)
    return fill(byId("request"), null, () => [heading(""), make("p", { class: "quiet" }, translate("request.none"))]);
  const route = routeOf(session, `requests/${seq}`);
  if (route !== fetched.route) return void load(route);
  fill(byId("request"), route, () => {
    if (!fetched.text) return [heading("")];
    /** @type {SentRequest} */
    const { model, system, tools = [], messages } = JSON.parse(fetched.text);
    return [
      heading(translate("request.about", { model, seq, tools: tools.length })),
      make("ol", { class: "messages" }, system && message({ role: "system", text: system }), ...messages.map(message)),
      make(
        "details",
        { "data-key": "exact" },
        make("summary", { "data-key": "summary" }, translate("request.exact")),
        make(
          "pre",
          { tabindex: 0 },
          /\d{16}/.test(fetched.text) ? fetched.text : JSON.stringify(JSON.parse(fetched.text), null, 2),
        ),
      ),
    ];
  });
}

/** @param {string} route */
async function load(route) {
  if (isLoading) return;
  isLoading = true;
  const text = await send(route)
    .then((response) => response.text())
    .catch(showError);
  [fetched, isLoading] = [{ route, text: text ?? "" }, false];
  changed();
}

/** @param {SentRequest["messages"][number]} said */
function message({ role, text, calls = [], images = [] }) {
  return make(
    "li",
    {},
    make("span", { class: "badge" }, role),
    text && make("p", {}, text),
    ...calls.map(({ tool, args }) => make("code", {}, `${tool} ${JSON.stringify(args)}`)),
    images.length > 0 && make("small", {}, translate("request.images", { count: images.length })),
  );
}
