// Pictures of clips. A browser has six connections to a host and each picture takes a decoder's run, so they are asked
// for two at a time, and only when in sight: otherwise the player and the user's edits would queue behind them.

import { mediaUrl, routeOf } from "../api.js";
import { icon, make } from "../dom.js";
import { state } from "../state.js";

const AT_ONCE = 2;

/** URLs that the browser has in its cache. */
const loaded = new Set();
/** @type {HTMLImageElement[]} */
const waiting = [];
let loading = 0;

const watcher = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter(({ isIntersecting }) => isIntersecting)) {
    watcher.unobserve(target);
    waiting.push(/** @type {HTMLImageElement} */ (target));
  }
  loadMore();
});

/**
 * @param {Timeline} timeline
 * @param {Clip} clip
 * @param {number} share How far into the clip.
 */
export function thumbnail(timeline, { source, start, end }, share) {
  const { kind, digest } = timeline.sources[source];
  if (kind === "sound") return icon("sound");
  // On whole seconds where it can be, so that a nudge needs few new ones.
  const exact = start + share * (end - start);
  const at = start < Math.round(exact) && Math.round(exact) < end ? Math.round(exact) : Math.floor(100 * exact) / 100;
  // A later timeline may give the index to another file.
  const query = { source: String(source), at: String(at), of: digest.slice(0, 8), ticket: state.ticket };
  const url = mediaUrl(routeOf(state.id, "frame"), query);
  if (loaded.has(url)) return make("img", { alt: "", src: url });
  const image = make("img", { alt: "", "data-url": url });
  watcher.observe(image);
  return image;
}

function loadMore() {
  while (loading < AT_ONCE) {
    const image = waiting.shift();
    if (!image) return;
    if (!image.isConnected) continue;
    const url = image.dataset.url ?? "";
    loading += 1;
    const end = (/** @type {Event} */ { type }) => {
      if (type === "load") loaded.add(url);
      else image.removeAttribute("src");
      loading -= 1;
      loadMore();
    };
    image.addEventListener("load", end, { once: true });
    image.addEventListener("error", end, { once: true });
    image.src = url;
  }
}
