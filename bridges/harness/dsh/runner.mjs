// Troika's runner for DeepSeek Harness's headless profile: as much of ACP as Troika
// uses, over the harness's own services. It changes no prompt or tool.
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";

export const name = "troika-runner";
export const inject = ["agentDefaultModel", "agents", "sessions"];

const kinds = { bash: "execute", pwsh: "execute", write: "edit", edit: "edit", str_replace_editor: "edit", read: "read" };
const options = [
  { optionId: "allow", name: "Allow", kind: "allow_once" },
  { optionId: "deny", name: "Deny", kind: "reject_once" },
];
const stopReasons = { completed: "end_turn", aborted: "cancelled", "max-tokens": "max_tokens", blocked: "refusal" };

const send = (message) => process.stdout.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
const waiting = new Map();

function request(method, params) {
  const id = randomUUID();
  send({ id, method, params });
  return new Promise((resolve) => waiting.set(id, resolve));
}

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return {}; // the harness tells the model that its arguments are broken
  }
}

const describe = (toolCallId, title, rawInput) => ({ toolCallId, title, rawInput, kind: kinds[title] ?? "other" });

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

export function apply(ctx, config) {
  let agent, ending;
  const calls = new Map();

  async function permit(toolCall, _meta) {
    const answer = await request("session/request_permission", { sessionId: agent.session.id, toolCall: { ...toolCall, _meta }, options });
    return { allowed: answer?.outcome?.optionId === "allow", reason: answer?._meta?.reason };
  }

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
      return { stopReason: stopReasons[ending?.kind] ?? "cancelled" };
    },
  };

  ctx.on("session/event", (session, event) => {
    if (!agent) return;
    if (session === agent.session && event.type === "turn/end") ending = event.data.reason;
    send({ method: "session/update", params: { sessionId: session.id, update: toUpdate(event) } });
  });

  // The harness runs commands unasked inside its own sandbox. Troika's deny and ask rules still get a look.
  ctx.on("tools/pre-execute", async (exec, next) => {
    const call = describe(exec.callId, exec.name, exec.arguments);
    calls.set(exec.callId, call);
    if (call.kind !== "execute" && !exec.name.startsWith("mcp__")) return next();
    const { allowed, reason } = await permit(call, { routine: true });
    return allowed ? next() : { kind: "deny", reason: `The user denied this. ${reason ?? ""}` };
  });

  // What it does ask about is a call that leaves that sandbox.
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
      const { id, method, params, result } = JSON.parse(line);
      if (!method) return waiting.get(id)?.(result);
      try {
        const result = await methods[method](params);
        if (id !== undefined) send({ id, result });
      } catch (error) {
        send({ id, error: { code: -32603, message: error.message, data: { status: error.status } } });
      }
    });
}
