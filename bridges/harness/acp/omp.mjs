// Troika's extension for oh-my-pi. Over ACP that program reports a failed request
// as an ordinary answer, retries in silence and gives its usage only at the end,
// so this writes each reply and failure to a journal. It changes no prompt or tool.
/** @import { Extension } from "./omp.js" */
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const dir = String(process.env.TROIKA_OMP_DIR);

/** @param {object} entry */
const record = (entry) => appendFileSync(join(dir, "journal.jsonl"), JSON.stringify(entry) + "\n");

// The innermost retries raise no event, so they are seen where they are sent.
function watchRequests() {
  if (globalThis.troikaEndpoints) return; // a subagent loads this again
  const endpoints = (globalThis.troikaEndpoints = new Set());
  const send = globalThis.fetch;
  globalThis.fetch = Object.assign(/** @type {typeof fetch} */ async (target, options) => {
    const reply = await send(target, options);
    const address = target instanceof Request ? target.url : String(target);
    if (reply.status >= 400 && options?.method === "POST" && [...endpoints].some((base) => address.startsWith(base))) {
      const error = (await reply.clone().text()).slice(0, 2000) || `HTTP ${reply.status}`;
      record({ error, status: reply.status, retryAfter: parseInt(reply.headers.get("retry-after") ?? "") || 0 });
    }
    return reply;
  }, send);
}

/** @type {(call: string) => string} */
function denialReason(call) {
  try {
    const denial = JSON.parse(readFileSync(join(dir, "denial.json"), "utf8"));
    return denial.call === call ? denial.reason : "";
  } catch {
    return ""; // nothing has been denied yet
  }
}

// By itself it gives MCP servers a quarter of a second, and then starts without their tools.
/** @param {Extension} pi */
async function awaitTools(pi) {
  /** @type {{ servers: string[], ms: number }} */
  const { servers, ms } = JSON.parse(process.env.TROIKA_OMP_AWAIT ?? '{"servers": [], "ms": 0}');
  const listed = () => servers.every((server) => pi.getActiveTools().some((tool) => tool.startsWith(`mcp__${server}_`)));
  for (const deadline = Date.now() + ms; !listed() && Date.now() < deadline; ) await sleep(20);
  // The prompt that names them is made later. Choosing the same tools again waits in line behind that.
  if (servers.length > 0) await pi.setActiveTools(pi.getActiveTools());
}

/** @param {Extension} pi */
export default function (pi) {
  for (const [id, provider] of Object.entries(JSON.parse(process.env.TROIKA_OMP_PROVIDER ?? "{}"))) {
    pi.registerProvider(id, provider);
  }
  watchRequests();
  pi.on("before_agent_start", async (_, context) => {
    if (context.hasUI) await awaitTools(pi); // a subagent may not be given them at all
  });
  pi.on("turn_start", (_, context) => {
    if (context.model?.baseUrl) globalThis.troikaEndpoints?.add(context.model.baseUrl);
  });
  pi.on("auto_retry_start", (retry) => record({ error: retry.errorMessage, retryAfter: Math.round(retry.delayMs / 1000) }));
  pi.on("message_end", ({ message }) => {
    if (message.role !== "assistant") return;
    if (message.usage?.totalTokens || !["error", "aborted"].includes(message.stopReason)) {
      record({ model: message.model, usage: message.usage });
    }
    if (message.stopReason === "error") record({ error: message.errorMessage || "The request failed.", status: message.errorStatus, final: true });
  });
  // A subagent has no way to ask, and would run any command or code. It borrows the main agent's.
  pi.on("tool_call", async ({ toolName, input }, context) => {
    if (context.hasUI) globalThis.troikaUI = context.ui;
    if (context.hasUI || !["bash", "eval"].includes(toolName)) return;
    const question = toolName === "bash" ? "Allow a subagent's command" : `Allow tool: ${toolName}`;
    const answer = await globalThis.troikaUI?.select(`${question}\n${JSON.stringify(input)}`, ["Approve", "Deny"]);
    if (answer !== "Approve") return { block: true, reason: "The user denied this request." };
  });
  pi.on("tool_execution_end", ({ toolCallId, isError }) => {
    const reason = isError && denialReason(toolCallId);
    if (reason) pi.sendUserMessage(reason, { deliverAs: "steer" });
  });
}
