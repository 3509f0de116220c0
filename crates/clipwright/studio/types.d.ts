// What the API sends, as far as the page reads it.

type Status = "running" | "completed" | "failed" | "waiting" | "paused" | "cancelled" | "interrupted";
type Args = Record<string, any>;
type Child = Node | string | false | null | undefined;
type Unfinished = "outcome_unknown" | "stopped" | "not_run" | "waiting";
type CallState = "running" | "done" | "failed" | "denied" | Unfinished;
type ViewName = "chat" | "edit" | "inspect";

interface Me {
  name: string;
  rights: string[];
  limits: { storage_bytes: number | null };
  stored_bytes: number | null;
  largest_upload_bytes: number;
}
interface Artifact {
  kind: string;
  name: string;
  path: string;
}
interface StoredFile {
  id: string;
  name: string;
  kind: "upload" | "output";
  size: number;
}
interface SessionFile extends StoredFile {
  is_shared: boolean;
}
interface Usage {
  input_tokens: number;
  output_tokens: number;
  cached_tokens: number;
  cost?: number;
}
interface Call {
  tool: string;
  args: Args;
}
interface Plan {
  steps: { id: string; goal?: string; tool?: string }[];
}

interface Summary {
  session_id: string;
  status: Status;
  waiting_for: "answer" | "approval" | "callback" | null;
  title: string;
  updated: string | null;
  forked_from: string | null;
  last_event_id: string;
}
interface Session extends Summary {
  turns: Turn[];
}
interface Report {
  status: Status;
  output: string;
  artifacts: Artifact[];
  duration_ms: number;
  asks_approval?: boolean;
  approval?: { hash: string; call?: Call; branch?: string; preview?: string };
}
interface Turn {
  turn: number;
  input: string;
  files: string[];
  call: Call | null;
  questions: { question: string | null; answer: string }[];
  plan: Plan | null;
  unfinished: Record<number, Unfinished | undefined>;
  report: Report | null;
}

/** What the stream has told of one turn. */
interface Work {
  plan: Plan | null;
  calls: { id: number; tool: string; state: CallState; thought: string }[];
  thought: string;
  text: string;
}

interface Stretch {
  start: number;
  end: number;
}
interface Clip extends Stretch {
  source: number;
  at: number;
  duration: number;
  short: number | null;
  is_pinned: boolean;
  why: Record<string, string>;
}
interface Timeline {
  duration: number;
  width: number;
  height: number;
  sources: { name: string; digest: string; kind: "video" | "photo" | "sound"; duration: number }[];
  clips: Clip[];
  sentences: (Stretch & { text: string })[] | null;
  cues: (Stretch & { lines: string[] })[];
  has_music: boolean;
  is_out_of_date: boolean;
  render_args: Args;
  undo_to: number | null;
  redo_to: number | null;
}

interface LogEvent {
  seq: number;
  ts: string;
  turn_id: number;
  type: string;
  payload: Args;
}
interface Span {
  span_id: string;
  parent_id: string | null;
  name: string;
  turn: number;
  first_seq: number;
  last_seq: number;
  start: string;
  end: string;
  is_error: boolean;
  attributes: Args;
}
interface SentRequest {
  seq: number;
  model: string;
  system?: string;
  tools?: { name: string }[];
  messages: { role: string; text?: string; calls?: Call[]; images?: unknown[] }[];
}
