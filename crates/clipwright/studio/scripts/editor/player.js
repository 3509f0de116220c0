// Plays the latest render.

import { byId, fill, make } from "../dom.js";
import { urlOf } from "../session.js";
import { changed, state } from "../state.js";
import { translate } from "../i18n.js";

/** Among shorts. */
let chosen = 0;
let shownName = "";
let attempts = 0;
/** The player failed while the service was away, or on a ticket that had run out. */
let isBroken = false;

/** The files of the latest turn that rendered. */
export function latestRender() {
  return state.session?.turns.findLast(({ report }) => report?.artifacts.some(isPlayable))?.report?.artifacts ?? [];
}

export function drawPlayer() {
  const videos = latestRender().filter(isPlayable);
  const artifact = videos[chosen] ?? videos[0];
  if (isBroken && state.isConnected) [isBroken, shownName, attempts] = [false, "", attempts + 1];
  // Nothing else, not even a change of language, may interrupt what is playing.
  if (artifact && artifact.name === shownName) return movePlayhead();
  shownName = artifact?.name ?? "";
  fill(byId("screen"), [shownName, attempts], () => [
    artifact ? playerOf(artifact) : make("p", {}, translate("render.none")),
  ]);
  movePlayhead();
}

export function videoChooser() {
  const videos = latestRender().filter(isPlayable);
  const option = (/** @type {Artifact} */ _, /** @type {number} */ index) =>
    make("option", { selected: index === chosen }, translate("short", { number: index + 1 }));
  const change = (/** @type {{target: HTMLSelectElement}} */ { target }) => {
    chosen = target.selectedIndex;
    changed();
  };
  return (
    videos.length > 1 &&
    make("select", { "aria-label": translate("short.choose"), "data-key": "short", change }, ...videos.map(option))
  );
}

/**
 * To a second of the timeline, which is that of the render only while that is up to date.
 * @param {number} at
 */
export function seek(at) {
  const clips = state.timeline?.clips ?? [];
  const short = clips.findLast((clip) => clip.at <= at)?.short ?? null;
  chosen = Math.max(0, [...new Set(clips.map((clip) => clip.short))].indexOf(short));
  drawPlayer();
  const player = currentPlayer();
  if (player) player.currentTime = at - startOfVideo();
  byId("screen").scrollIntoView({ block: "nearest" });
}

/** @param {Artifact} artifact */
function isPlayable({ kind }) {
  return kind === "video" || kind === "audio";
}

/** @param {Artifact} artifact */
function playerOf(artifact) {
  const src = urlOf(artifact);
  if (artifact.name.endsWith(".gif")) return make("img", { src, alt: translate("player") });
  const attributes = { src, controls: true, playsinline: true, preload: "auto", "aria-label": translate("player") };
  const player = make(artifact.kind === "audio" ? "audio" : "video", { ...attributes, timeupdate: movePlayhead });
  player.addEventListener("error", () => {
    isBroken = src !== urlOf(artifact) || !state.isConnected;
    changed();
  });
  return player;
}

function currentPlayer() {
  return /** @type {HTMLMediaElement | null} */ (byId("screen").querySelector("video, audio"));
}

function startOfVideo() {
  const firsts = state.timeline?.clips.filter((clip, index, all) => clip.short !== all[index - 1]?.short);
  return firsts?.[chosen]?.at ?? 0;
}

function movePlayhead() {
  const [player, { timeline }] = [currentPlayer(), state];
  byId("playhead").hidden = !player || !timeline || timeline.is_out_of_date;
  if (player && timeline)
    byId("playhead").style.left = `${(100 * (startOfVideo() + player.currentTime)) / timeline.duration}%`;
}
