// As much of DeepSeek Harness's plugin interface as Troika's two plugins use.

/** What rows.go gives a plugin. */
export interface PluginConfig {
  preset: string;
  /** The tools to ask about, besides those of MCP servers. */
  asked: string[];
}

export interface Session {
  id: string;
  header: { origin?: "subagent" };
}

export interface Agent {
  session: Session;
  whenIdle(): Promise<void>;
  cancel(cause: { kind: "user" }): void;
  followup(message: { id: string; role: "user"; content: unknown[]; source: { kind: "user" } }): void;
}

export interface Ending {
  kind: string;
  error?: { message: string; status?: number };
}

interface ToolResult {
  toolCallId: string;
  isError?: boolean;
  content: { type: string }[];
}

export type SessionEvent =
  | { type: "assistant/chunk"; data: { chunk: { type: string; text?: string } } }
  | { type: "tool/call"; data: { callId: string; name: string; arguments: string } }
  | { type: "tool/result"; data: { message: { content: [ToolResult] } } }
  | { type: "turn/end"; data: { reason: Ending } };

interface ToolCall {
  callId: string;
  name: string;
  arguments: unknown;
  agent?: Agent;
  /** Set on a call made inside a script. */
  parent?: unknown;
}

type Decision = { kind: "allow" } | { kind: "ask" } | { kind: "deny"; reason: string };

interface Selection {
  provider: string;
  model: string;
}

interface Events {
  "session/event"(session: Session, event: SessionEvent): void;
  "agent/request"(request: unknown, next: () => Promise<object>): Promise<object>;
  "tools/pre-execute"(call: ToolCall, next: () => Promise<Decision>): Promise<Decision>;
  "tools/result"(call: ToolCall, result: { isError: boolean }): void;
  "approval/request"(request: { callId?: string; toolName: string; reason?: string }): Promise<"allowed-once" | "rejected">;
}

interface Services {
  loader: { await(): Promise<void> } | undefined;
  agentPresets: { mount(scope: Context, preset: string): Promise<void> };
  appExit(code: number): void;
}

interface Question {
  id: string;
  question: string;
  detail?: string;
  options?: { label: string }[];
}

interface UserQuestions {
  registerProvider(provider: { ask(asked: { questions: Question[] }): Promise<{ answers: { id: string; selected: string[]; custom?: string }[] }> }): void;
}

type Open = (options: { agentOptions: Selection; setup(scope: Context): Promise<void> }) => Promise<{ agent: Agent }>;

export interface Context {
  agents: { create: Open; resume: Open };
  agentDefaultModel: { currentSelection(): Selection };
  sessions: { flush(session: Session): Promise<void> };
  on<Name extends keyof Events>(name: Name, listener: Events[Name]): void;
  get<Name extends keyof Services>(name: Name): Services[Name];
  inject(names: ["userQuestions"], use: (services: { userQuestions: UserQuestions }) => void): void;
}
