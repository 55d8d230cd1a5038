// Troika's plugin for DeepSeek Harness's own ACP profile. The harness would run commands
// and edit files unasked, so this has it ask its client first. It changes no prompt or tool.
/** @import { Context, PluginConfig } from "./harness.js" */

export const name = "troika-gate";

/** @type {(ctx: Context, config: PluginConfig) => void} */
export function apply(ctx, config) {
  ctx.on("tools/pre-execute", async (call, next) => {
    const decision = await next();
    // The profile can neither ask for a subagent nor describe a call made inside a script, so it would refuse them.
    const askable = !call.parent && call.agent?.session.header.origin !== "subagent";
    const asked = config.asked.includes(call.name) || call.name.startsWith("mcp__");
    return decision.kind === "allow" && askable && asked ? { kind: "ask" } : decision;
  });
}
