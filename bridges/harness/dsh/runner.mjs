// Troika's runner for DeepSeek Harness's headless profile: as much of ACP as Troika
// uses, over the harness's own services. It changes no prompt or tool.
/** @import { Agent, Context, Ending, PluginConfig, Session, SessionEvent } from "./harness.js" */
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";

/**
 * @typedef {{ toolCallId: string, title: string, rawInput: unknown }} Call
 * @typedef {{ cwd: string, sessionId: string, prompt: unknown[] }} Params of any of Troika's requests
 * @typedef {{ outcome?: { optionId?: string }, _meta?: { reason?: string }, content?: Record<string, string> }} Answer to a request for permission, or to a form
 */

export const name = "troika-runner";
export const inject = ["agentDefaultModel", "agents", "sessions"];

const options = [
  { optionId: "allow", name: "Allow", kind: "allow_once" },
  { optionId: "deny", name: "Deny", kind: "reject_once" },
];
/** @type {Record<string, string>} */
const stopReasons = { completed: "end_turn", aborted: "cancelled", "max-tokens": "max_tokens", blocked: "refusal" };

/** @param {object} message */
const send = (message) => process.stdout.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
/** @type {(session: Session, update: object) => boolean} */
const report = (session, update) => send({ method: "session/update", params: { sessionId: session.id, update } });
/** @type {Map<string, (answer?: Answer) => void>} */
const waiting = new Map();

/** @type {(method: string, params: object) => Promise<Answer | undefined>} */
function request(method, params) {
  const id = randomUUID();
  send({ id, method, params });
  return new Promise((resolve) => waiting.set(id, resolve)).finally(() => waiting.delete(id));
}

/** @type {(text: string) => unknown} */
function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return {}; // the harness tells the model that its arguments are broken
  }
}

/** @type {(toolCallId: string, title: string, rawInput: unknown) => Call} */
const describe = (toolCallId, title, rawInput) => ({ toolCallId, title, rawInput });

/** @param {SessionEvent} event */
function toUpdate({ type, data }) {
  if (type === "assistant/chunk" && data.chunk.text) {
    const sessionUpdate = data.chunk.type === "reasoning-delta" ? "agent_thought_chunk" : "agent_message_chunk";
    return { sessionUpdate, content: { type: "text", text: data.chunk.text } };
  }
  if (type === "tool/call") return { sessionUpdate: "tool_call", status: "pending", ...describe(data.callId, data.name, parse(data.arguments)) };
  if (type === "tool/result") {
    const { toolCallId, isError, content } = data.message.content[0];
    const texts = content.filter((block) => block.type === "text").map((text) => ({ type: "content", content: text }));
    return { sessionUpdate: "tool_call_update", toolCallId, status: isError ? "failed" : "completed", content: texts };
  }
  return { sessionUpdate: "session_info_update" }; // a sign of life
}

/** @type {(ctx: Context, config: PluginConfig) => void} */
export function apply(ctx, config) {
  /** @type {Agent} */
  let agent;
  /** @type {Ending | undefined} */
  let ending;
  /** @type {Map<string | undefined, Call>} the calls that are under way */
  const calls = new Map();

  /** @type {(toolCall: Call, _meta: { routine?: boolean, reason?: string }) => Promise<{ allowed: boolean, reason?: string }>} */
  async function permit(toolCall, _meta) {
    const answer = await request("session/request_permission", { sessionId: agent.session.id, toolCall: { ...toolCall, _meta }, options });
    return { allowed: answer?.outcome?.optionId === "allow", reason: answer?._meta?.reason };
  }

  /** @type {(method: "create" | "resume", identity: object) => Promise<{ sessionId: string }>} */
  async function open(method, identity) {
    await ctx.get("loader")?.await();
    const selection = ctx.agentDefaultModel.currentSelection();
    ({ agent } = await ctx.agents[method]({
      ...identity,
      agentOptions: { provider: selection.provider, model: selection.model },
      async setup(scope) {
        scope.on("agent/request", async (_, next) => ({ ...(await next()), ...selection }));
        if (config.preset) await ctx.get("agentPresets").mount(scope, config.preset);
      },
    }));
    await agent.whenIdle();
    return { sessionId: agent.session.id };
  }

  /** @satisfies {Record<string, (params: Params) => unknown>} */
  const methods = {
    initialize: () => ({ protocolVersion: 1, agentCapabilities: { sessionCapabilities: { resume: {} } } }),
    "session/new": ({ cwd }) => open("create", { sessionId: `session-${randomUUID()}`, meta: { cwd } }),
    "session/resume": ({ sessionId }) => open("resume", { resumeSessionId: sessionId }),
    "session/cancel": () => agent?.cancel({ kind: "user" }),
    async "session/prompt"({ prompt }) {
      agent.followup({ id: randomUUID(), role: "user", content: prompt, source: { kind: "user" } });
      await agent.whenIdle();
      await ctx.sessions.flush(agent.session);
      if (ending?.kind === "error") throw ending.error;
      return { stopReason: stopReasons[ending?.kind ?? "aborted"] ?? "cancelled" };
    },
  };

  ctx.on("session/event", (session, event) => {
    if (!agent) return;
    if (session === agent.session && event.type === "turn/end") ending = event.data.reason;
    report(session, toUpdate(event));
  });

  // The harness would run every tool unasked. Here it asks as others do, and deny and ask rules see the rest.
  ctx.on("tools/pre-execute", async (exec, next) => {
    const call = describe(exec.callId, exec.name, exec.arguments);
    calls.set(exec.callId, call);
    const { allowed, reason } = await permit(call, { routine: !config.asked.includes(exec.name) && !exec.name.startsWith("mcp__") });
    return allowed ? next() : { kind: "deny", reason: `The user denied this. ${reason ?? ""}` };
  });

  // A call made inside a script has no event for its end.
  ctx.on("tools/result", ({ callId, parent }, { isError }) => {
    calls.delete(callId);
    if (parent) report(agent.session, { sessionUpdate: "tool_call_update", toolCallId: callId, status: isError ? "failed" : "completed" });
  });

  // What it asks about by itself is a call that leaves its own sandbox.
  ctx.on("approval/request", async ({ callId, toolName, reason }) => {
    const { allowed } = await permit(calls.get(callId) ?? describe(callId ?? randomUUID(), toolName, {}), { reason });
    return allowed ? "allowed-once" : "rejected";
  });

  ctx.inject(["userQuestions"], ({ userQuestions }) => {
    userQuestions.registerProvider({
      async ask({ questions }) {
        const answers = [];
        for (const { id, question, detail, options = [] } of questions) {
          const properties = { q: { type: "string", enum: options.map((option) => option.label) }, q__other: { type: "string" } };
          const message = [question, detail].filter(Boolean).join("\n\n");
          const { q, q__other } = (await request("elicitation/create", { mode: "form", message, requestedSchema: { properties } }))?.content ?? {};
          answers.push(options.length && q ? { id, selected: [q] } : { id, selected: [], custom: q ?? q__other });
        }
        return { answers };
      },
    });
  });

  const exit = ctx.get("appExit");
  createInterface({ input: process.stdin })
    .on("close", () => exit(0))
    .on("line", async (line) => {
      /** @type {{ id: string, method?: keyof typeof methods, params: Params, result?: Answer }} */
      const { id, method, params, result } = JSON.parse(line);
      if (!method) return waiting.get(id)?.(result);
      try {
        const result = await methods[method](params);
        if (id !== undefined) send({ id, result });
      } catch (error) {
        const { message, status } = /** @type {NonNullable<Ending["error"]>} */ (error);
        send({ id, error: { code: -32603, message, data: { status } } });
      }
    });
}
