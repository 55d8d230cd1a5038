// As much of oh-my-pi's extension interface as omp.mjs uses.

export interface UI {
  select(title: string, options: string[]): Promise<string | undefined>;
}

interface Message {
  role: string;
  model: string;
  usage?: { totalTokens: number };
  stopReason: string;
  errorMessage?: string;
  errorStatus?: number;
}

interface Events {
  before_agent_start: unknown;
  turn_start: unknown;
  auto_retry_start: { errorMessage: string; delayMs: number };
  message_end: { message: Message };
  tool_call: { toolName: string; input: unknown };
  tool_execution_end: { toolCallId: string; isError: boolean };
}

export interface Extension {
  on<Name extends keyof Events>(name: Name, listener: (event: Events[Name], context: { model?: { baseUrl?: string }; hasUI: boolean; ui: UI }) => unknown): void;
  getActiveTools(): string[];
  setActiveTools(names: string[]): Promise<void>;
  registerProvider(id: string, provider: unknown): void;
  sendUserMessage(text: string, options: { deliverAs: "steer" }): void;
}

// A subagent loads the extension again, so what the copies share is global.
declare global {
  var troikaEndpoints: Set<string> | undefined;
  var troikaUI: UI | undefined;
}
