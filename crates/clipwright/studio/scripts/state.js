// All that the page shows. Whoever changes it calls `changed`, and the page is drawn once for the next frame.

export const state = {
  /** @type {Me | null} */
  me: null,
  editsVideo: false,
  /** @type {Summary[]} */
  sessions: [],
  hasMoreSessions: false,
  /** @type {ViewName} */
  view: "chat",
  isConnected: true,
  /** Something that the user asked for has not been answered yet. */
  isSending: false,
  ...noSession(),
};

/** @type {(() => void)[]} */
const listeners = [];
let isDue = false;

export function noSession() {
  return {
    id: "",
    ticket: "",
    session: /** @type {Session | null} */ (null),
    timeline: /** @type {Timeline | null} */ (null),
    /** What the stream has reported, by turn. */
    work: /** @type {Map<number, Work>} */ (new Map()),
    progress: /** @type {{stage: string, share: number} | null} */ (null),
  };
}

/** @param {...() => void} more */
export function onChange(...more) {
  listeners.push(...more);
}

export function changed() {
  if (isDue) return;
  isDue = true;
  requestAnimationFrame(() => {
    isDue = false;
    if (state.me) listeners.forEach((draw) => draw());
  });
}

export function isBusy() {
  return state.isSending || state.session?.status === "running";
}

/** @param {"approve" | "inspect"} right */
export function may(right) {
  return state.me?.rights.includes(right) ?? false;
}

/**
 * @param {string} session
 * @param {ViewName} [view]
 */
export function linkTo(session, view = "chat") {
  return `#${new URLSearchParams({ session, ...(view === "chat" ? {} : { view }) })}`;
}
