// An agent with no more of ACP than it must have: no resuming, no logs, and modes
// and models in their earlier form. It answers with what it was told.
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const update = (update) => send({ method: "session/update", params: { sessionId: "s", update } });
const say = (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
const chosen = [];
let prompt;

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const { id, method, params, result } = JSON.parse(line);
    if (method === "initialize") return send({ id, result: { protocolVersion: 1 } });
    if (method === "session/new") return send({ id, result: { sessionId: "s", modes: { currentModeId: "auto" }, models: { currentModelId: "small" } } });
    if (method?.startsWith("session/set_")) return chosen.push(params.modeId ?? params.modelId), send({ id, result: {} });
    if (method === "session/prompt") {
      prompt = { id, text: params.prompt[0].text };
      for (let i = 0; i < 5000; i++) update({ sessionUpdate: "agent_thought_chunk", content: { type: "text", text: "." } });
      update({ sessionUpdate: "tool_call", toolCallId: "t", title: "ls", kind: "execute", status: "pending", rawOutput: "x".repeat(11 << 20) });
      const options = [{ optionId: "ever", name: "Always", kind: "allow_always" }, { optionId: "once", name: "Once", kind: "allow_once" }];
      return send({ id: 0, method: "session/request_permission", params: { sessionId: "s", toolCall: { toolCallId: "t" }, options } });
    }
    if (!result) return;
    update({ sessionUpdate: "tool_call_update", toolCallId: "t", status: "completed" });
    say([...chosen, result.outcome.optionId ?? result.outcome.outcome].join(" "));
    say(` | ${prompt.text}`);
    update({ sessionUpdate: "usage_update", used: 1, size: 9, cost: { amount: 0.25, currency: "USD" } });
    send({ id: prompt.id, result: { stopReason: "end_turn", usage: { inputTokens: 70, cachedReadTokens: 30, outputTokens: 20, totalTokens: 120 } } });
  });
