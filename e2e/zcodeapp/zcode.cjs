// A stand-in for ZCode's app-server: a small agent over Chat Completions that sends
// the vendor's events, and exits at the first message that the vendor's schemas refuse.
const { exec } = require("node:child_process");
const { randomUUID } = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
const schema = require("./schema.cjs");

function insist(holds, problem) {
  if (holds) return;
  console.error(`Error: ${problem}`);
  process.exit(1);
}

if (process.argv[2] === "--version") {
  console.log("4.0.0");
  process.exit();
}
insist(process.argv.slice(2).join(" ") === "app-server --stdio", "unknown command");
insist(process.env.ELECTRON_RUN_AS_NODE, "the app would have opened its window");
insist(fs.existsSync(process.env.ZCODE_BUILTIN_PROVIDER_CONFIG_FILE ?? ""), "no built-in provider config");
const { config } = JSON.parse(fs.readFileSync(process.env.ZCODE_PERSONAL_PROVIDER_CONFIG_FILE));
const selection = config.defaultModelSelection;
const provider = config.providerConfigRules?.providerRules.find((rule) => rule.providerId === selection.providerId)?.config;

const store = path.join(process.env.HOME, ".zcode", "cli", "sessions");
const tools = { Bash: ["command"], Write: ["file_path", "content"], Read: ["file_path"], AskUserQuestion: ["questions"] };
const waiting = new Map();
let session, denied, subscribed, active, sequence = 0, lastID = 0;

const send = (message) => process.stdout.write(JSON.stringify(message) + "\n");
const save = () => fs.writeFileSync(path.join(store, session.sessionId), JSON.stringify(session));
const refuse = (code, message) => Object.assign(new Error(message), { code });
const changed = (reason) => send({ method: "state.updated", params: { type: "state.updated", scope: "session", sessionId: session.sessionId, revision: ++sequence, reason, patch: {} } });
const snapshot = () => ({
  session: { sessionId: session.sessionId, mode: session.mode },
  projection: { status: active ? "running" : "idle", backgroundJobs: [], target: session.target },
});

function emit(type, payload) {
  if (subscribed) send({ method: "session/event", params: { eventId: randomUUID(), sessionId: session.sessionId, seq: ++sequence, timestamp: Date.now(), type, payload } });
}

// The real server repeats an open request each second under a new id. This one does so at once.
function ask(method, params) {
  return new Promise((resolve, reject) => {
    active?.signal.addEventListener("abort", reject);
    for (let copy = 0; copy < (params.requestId ? 2 : 1); copy++) {
      waiting.set(++lastID, { method, resolve });
      send({ id: lastID, method, params: { sessionId: session.sessionId, ...params } });
    }
  });
}

async function complete(messages, querySource) {
  if (!provider) {
    await ask("interaction/requestProviderRuntimeHeaders", { requestId: randomUUID() });
    throw new Error("The account gave no credentials");
  }
  const offered = Object.entries(tools).filter(([name]) => !denied.includes(name));
  const body = JSON.stringify({
    model: selection.modelId,
    messages: [{ role: "system", content: `Working directory: ${process.cwd()}` }, ...messages],
    tools: offered.map(([name, fields]) => ({ type: "function", function: { name, parameters: { properties: Object.fromEntries(fields.map((field) => [field, {}])) } } })),
  });
  for (let attempt = 1; ; attempt++) {
    const headers = { authorization: `Bearer ${provider.access.apiKey}` };
    const reply = await fetch(`${provider.api.baseUrl}/chat/completions`, { method: "POST", headers, body, signal: active.signal });
    const { choices, usage, error } = await reply.json();
    if (reply.ok) {
      const [{ message, finish_reason: stopReason }] = choices;
      const counted = { inputTokens: usage.prompt_tokens, outputTokens: usage.completion_tokens, cacheReadTokens: usage.prompt_tokens_details.cached_tokens };
      emit("session.updated", { type: "model_request_completed", usage: counted });
      emit("session.updated", { content: message.content, querySource, stopReason, usage: counted });
      return message;
    }
    if (attempt > 10 || (reply.status !== 429 && reply.status < 500)) throw Object.assign(new Error(error.message), { statusCode: reply.status });
    emit("session.updated", { type: "model_retry_scheduled", attempt, delayMs: 100, statusCode: reply.status, message: error.message });
    await sleep(100, null, { signal: active.signal });
  }
}

async function useTool(toolCallId, toolName, input) {
  const about = { requestId: randomUUID(), toolCallId, toolName, input };
  if (toolName === "Read") return fs.readFileSync(input.file_path, "utf8");
  if (toolName === "AskUserQuestion") return JSON.stringify(await ask("interaction/requestUserInput", { ...about, questions: input.questions }));
  if (session.mode === "build") {
    const options = [{ optionId: "allow_once", kind: "allow_once", name: "Allow", response: { decision: "allow" } }];
    const { decision, reason } = await ask("interaction/requestPermission", { ...about, reason: "", riskLevel: "medium", options });
    if (decision !== "allow") throw new Error(reason);
  }
  if (toolName === "Write") {
    fs.mkdirSync(path.dirname(input.file_path), { recursive: true });
    return fs.writeFileSync(input.file_path, input.content) ?? "Written";
  }
  return new Promise((resolve) => exec(input.command, { signal: active.signal }, (_, stdout, stderr) => resolve(stdout + stderr)));
}

async function turn(content) {
  emit("turn.started", { turnNumber: 0, input: String(content) });
  session.messages.push({ role: "user", content });
  for (;;) {
    save();
    const message = await complete(session.messages, "main_turn");
    session.messages.push(message);
    if (!message.tool_calls) return emit("turn.completed", { response: message.content, tokenCount: 0, toolCallCount: 0, duration: 0, resultType: "success" });
    for (const { id: toolCallId, function: { name: toolName, arguments: given } } of message.tool_calls) {
      const input = JSON.parse(given);
      emit("model.streaming", { kind: "tool_call", toolCallId, toolName, input });
      emit("tool.updated", { kind: "scheduled", toolCallId, toolName, inputOmitted: true, inputRef: "model_stream" });
      const content = await useTool(toolCallId, toolName, input).then(
        (content) => (emit("tool.updated", { kind: "result", toolCallId, result: { success: true, content }, duration: 0 }), content),
        ({ message = "Cancelled" }) => (emit("tool.updated", { kind: "error", toolCallId, error: { type: "tool", message } }), message),
      );
      session.messages.push({ role: "tool", tool_call_id: toolCallId, content });
    }
    emit("tool.updated", { kind: "batch", toolCallIds: [], successCount: 0, errorCount: 0 });
  }
}

// Its verifier passes a goal once the model's answer is "Done."
async function pursue() {
  while (session.target.status === "active") {
    await turn(`Work towards the goal: ${session.target.objective}`);
    if (session.messages.at(-1).content === "Done.") session.target.status = "complete";
  }
}

function inBackground(work, what) {
  if (active) throw refuse(-32010, "A prompt is already running");
  active = new AbortController();
  setImmediate(async () => {
    const failed = await work().catch(({ message, statusCode }) => {
      if (active.signal.aborted) emit("turn.completed", { response: "", tokenCount: 0, toolCallCount: 0, duration: 0, resultType: "cancelled" });
      else emit("turn.failed", { turnPhase: "model", error: { type: "model", message, attribution: { statusCode } } });
      return true;
    });
    save();
    active = null;
    changed(`${what}_${failed ? "failed" : "completed"}`);
  });
}

async function open(opened, { toolDenylist = [] }) {
  [session, denied] = [opened, toolDenylist];
  fs.mkdirSync(store, { recursive: true });
  save();
  await ask("session/requestRuntimePreferences", { scope: "runtime-materialization" });
  return snapshot();
}

const methods = {
  "session/create": (params) => open({ sessionId: `sess_${randomUUID()}`, mode: params.mode ?? "yolo", messages: [] }, params),
  "session/resume"(params) {
    const file = path.join(store, params.sessionId);
    if (!fs.existsSync(file)) throw refuse(-32004, "Session not found");
    return open(JSON.parse(fs.readFileSync(file)), params);
  },
  "workspace/updateInteractionPreferences": ({ workspace, preferences }) => ({ workspace, ...preferences, snoozedInteractionCount: 0 }),
  "session/subscribe": ({ sessionId }) => ((subscribed = true), { sessionId, eventSeq: sequence, events: [] }),
  "session/read": snapshot,
  "session/stop": () => (active?.abort(), {}),
  "session/send"({ sessionId, content, attachments = [] }) {
    const images = attachments.map(({ localPath }) => ({ type: "image_url", image_url: { url: fs.readFileSync(localPath, "base64") } }));
    inBackground(() => turn([{ type: "text", text: content }, ...images]), "prompt");
    changed("prompt_started");
    return { sessionId, accepted: true, stateRevision: sequence };
  },
  "session/goal"({ action, objective }) {
    if (action === "pause") active?.abort();
    else inBackground(pursue, "goal_continuation");
    session.target = { objective: objective ?? session.target?.objective, status: action === "pause" ? "paused" : "active" };
    changed(`goal_${action}`);
    return { response: "", snapshot: snapshot(), startedTurn: action !== "pause" };
  },
};

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("close", () => setTimeout(process.exit, 100))
  .on("line", async (line) => {
    const message = JSON.parse(line);
    const { id, method, params, result } = message;
    insist(schema.envelopes.some((valid) => valid(message)), `invalid message ${line}`);
    if (!method) {
      const asked = waiting.get(id);
      insist(schema.results[asked.method](result), `invalid result ${line}`);
      return asked.resolve(result);
    }
    insist(schema.params[method]?.(params), `invalid params ${line}`);
    try {
      send({ id, result: await methods[method](params) });
    } catch ({ code, message }) {
      send({ id, error: { code, message } });
    }
  });
