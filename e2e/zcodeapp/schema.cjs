// What ZCode's app-server accepts, after the schemas in zai-org/ZCode under
// packages/shared/src. Every object is strict, and a name ending in ? is optional.
const text = (value) => typeof value === "string";
const name = (value) => text(value) && value.trim() !== "";
const flag = (value) => typeof value === "boolean";
const count = (value) => Number.isInteger(value) && value > 0;
const anything = () => true;
const record = (value) => value?.constructor === Object;
const oneOf = (...allowed) => (value) => allowed.includes(value);
const list = (item) => (value) => Array.isArray(value) && value.every(item);
const strict = (fields) => (value) =>
  record(value) &&
  Object.keys(value).every((key) => key in fields || `${key}?` in fields) &&
  Object.entries(fields).every(([key, valid]) => {
    const given = value[key.replace("?", "")];
    return given === undefined ? key.endsWith("?") : valid(given);
  });

const id = (value) => text(value) || Number.isInteger(value);
const workspace = strict({ workspacePath: name, workspaceKey: name, "workspaceIdentity?": name });
const server = strict({ name, command: name, args: list(text), env: list(strict({ name, value: text })), "cwd?": name });
const tools = { "mcpServers?": list(server), "toolAllowlist?": list(name), "toolDenylist?": list(name) };

exports.envelopes = [
  strict({ id, method: name, "params?": anything }),
  strict({ id, result: anything }),
  strict({ id, error: strict({ code: Number.isInteger, message: name, "data?": anything }) }),
];

exports.params = {
  "session/create": strict({ workspace, "mode?": oneOf("plan", "build", "edit", "yolo", "guarded"), "titleGenerationEnabled?": flag, ...tools }),
  "session/resume": strict({ sessionId: name, "workspace?": workspace, ...tools }),
  "session/subscribe": strict({ sessionId: name, deliveryKind: oneOf("desktop-continuous", "web-remote-replayable") }),
  "session/send": strict({ sessionId: name, content: text, "attachments?": list(record) }),
  "session/read": strict({ sessionId: name, "messageLimit?": count }),
  "session/stop": strict({ sessionId: name }),
  "session/goal": strict({ sessionId: name, action: oneOf("show", "set", "replace", "pause", "resume", "clear"), "objective?": text }),
  "workspace/updateInteractionPreferences": strict({ workspace, preferences: strict({ askUserQuestionAutoResolutionEnabled: flag }) }),
};

exports.results = {
  "session/requestRuntimePreferences": strict({ nativeSearchEnhancementsEnabled: flag }),
  "interaction/requestPermission": strict({ decision: oneOf("allow", "deny", "escalate", "modify"), "reason?": text }),
  "interaction/requestUserInput": strict({ action: oneOf("accept", "decline", "cancel"), "content?": record, "reason?": text }),
  "interaction/requestProviderRuntimeHeaders": strict({ headersApplied: oneOf(false), "errorMessage?": name }),
};
