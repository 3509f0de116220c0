// Builds elements. Strings only ever become text nodes.

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

const ICONS = {
  plus: "M12 5v14M5 12h14",
  menu: "M4 7h16M4 12h16M4 17h16",
  close: "M6 6l12 12M18 6L6 18",
  check: "M5 12.5l4.5 4.5L19 7.5",
  warning: "M12 4l9 16H3zM12 10v4M12 17v.1",
  left: "M14.5 6l-6 6 6 6",
  right: "M9.5 6l6 6-6 6",
  send: "M12 19V5M6 11l6-6 6 6",
  clip: "M19 11l-7 7a4.5 4.5 0 01-6.5-6.5l7.5-7.5a3 3 0 014.3 4.3L10 15.5a1.5 1.5 0 01-2.2-2.2L14 7",
  upload: "M12 16V4M7 9l5-5 5 5M4 16v4h16v-4",
  download: "M12 4v12M7 11l5 5 5-5M5 20h14",
  trash: "M5 7h14M10 4h4M7 7l1 13h8l1-13",
  folder: "M4 6h6l2 2.5h8V19H4z",
  pen: "M4 20l1-4L16 5l3 3L8 19zM14 7l3 3",
  undo: "M9 5L4 10l5 5M4 10h11a4.5 4.5 0 010 9h-4",
  redo: "M15 5l5 5-5 5M20 10H9a4.5 4.5 0 000 9h4",
  play: "M8 5l11 7-11 7z",
  strike: "M4 12h16M16 7c-1-3-8-3-8 1 0 1 .5 1.5 1 2M8 17c1 3 8 3 8-1",
  fork: "M7 4v16M17 4v4c0 4-10 3-10 8",
  sound: "M5 10v4M9 6v12M13 9v6M17 5v14M21 11v2",
  contrast: "M12 4a8 8 0 100 16 8 8 0 000-16zM12 4v16M12 8h6.5M12 12h8M12 16h6.5",
  leave: "M10 5H5v14h5M15 8l4 4-4 4M19 12H9",
};

/** @typedef {keyof typeof ICONS} Icon */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} [attributes]
 *   A function listens to the event of that name; `false` and `null` leave an attribute out.
 * @param {...Child} children
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value || value === 0 || value === "") element.setAttribute(name, String(value));
  }
  element.append(...present(children));
  return element;
}

/** @param {Icon} name */
export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

/**
 * @param {Icon} name
 * @param {string} label
 * @param {string} key
 * @param {(event: MouseEvent) => unknown} click
 */
export function iconButton(name, label, key, click) {
  const attributes = { type: "button", class: "plain square", "aria-label": label, title: label };
  return make("button", { ...attributes, "data-key": key, click }, icon(name));
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function field(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * Builds a region anew if its inputs have changed. What had the focus, was typed or was open passes to the element
 * with the same `data-key`.
 * @param {HTMLElement} region
 * @param {unknown} inputs
 * @param {() => Child[]} build
 */
export function fill(region, inputs, build) {
  const signature = JSON.stringify([document.documentElement.lang, inputs]);
  if (shown.get(region) === signature) return;
  shown.set(region, signature);
  const keyed = () => /** @type {HTMLElement[]} */ ([...region.querySelectorAll("[data-key]")]);
  const [before, focused] = [new Map(keyed().map((old) => [old.dataset.key, old])), document.activeElement];
  const hadFocus = region.contains(focused);
  region.replaceChildren(...present(build()));
  for (const element of keyed()) {
    const old = before.get(element.dataset.key);
    if (old instanceof HTMLDetailsElement) element.toggleAttribute("open", old.open);
    if (old instanceof HTMLTextAreaElement && element instanceof HTMLTextAreaElement) element.value = old.value;
    if (old === focused) element.focus({ preventScroll: true });
  }
  // Otherwise the keyboard would have to start again from the top of the page.
  if (hadFocus && !region.contains(document.activeElement)) {
    region.tabIndex = -1;
    region.focus({ preventScroll: true });
  }
}

/** @param {Child[]} children */
function present(children) {
  return /** @type {(Node | string)[]} */ (children.filter(Boolean));
}
