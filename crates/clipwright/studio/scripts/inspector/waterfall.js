// The spans of one turn, each under its parent, on a common scale of time.

import { make } from "../dom.js";
import { formatDuration, translate } from "../i18n.js";

/**
 * @param {Span[]} all
 * @param {LogEvent} event The chosen one. Its turn is shown.
 * @param {(seq: number) => void} goTo
 */
export function waterfall(all, event, goTo) {
  const spans = all.filter(({ turn }) => turn === Math.max(event.turn_id, 1));
  if (spans.length === 0) return [make("li", { class: "quiet" }, translate("inspect.no_spans"))];
  const origin = spans.reduce((least, { start }) => Math.min(least, Date.parse(start)), Infinity);
  const length = spans.reduce((most, { end }) => Math.max(most, Date.parse(end) - origin), 1);
  const percent = (/** @type {number} */ milliseconds) => `${(100 * milliseconds) / length}%`;

  /** @type {(span: Span, depth: number) => HTMLElement[]} */
  const rows = (span, depth) => {
    const [start, end] = [Date.parse(span.start), Date.parse(span.end)];
    const [name, bar] = [make("span", {}, span.name), make("i", { class: span.is_error && "failed" })];
    name.style.paddingLeft = `${depth * 0.75}rem`;
    Object.assign(bar.style, { left: percent(start - origin), width: percent(end - start) });
    const attributes = {
      class: span.first_seq <= event.seq && event.seq <= span.last_seq ? "plain current" : "plain",
      title: [span.name, ...Object.entries(span.attributes).map(([key, value]) => `${key}: ${value}`)].join("\n"),
      "data-key": span.span_id,
      click: () => goTo(span.first_seq),
    };
    const cells = [
      name,
      make("span", { class: "track" }, bar),
      make("small", {}, span.is_error && `${translate("step.failed")} · `, formatDuration(end - start)),
    ];
    const children = spans.filter(({ parent_id }) => parent_id === span.span_id);
    return [
      make("li", {}, make("button", attributes, ...cells)),
      ...children.flatMap((child) => rows(child, depth + 1)),
    ];
  };
  const ids = new Set(spans.map(({ span_id }) => span_id));
  return spans.filter(({ parent_id }) => !ids.has(parent_id ?? "")).flatMap((root) => rows(root, 0));
}
