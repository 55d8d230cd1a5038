# 团队共用的路由配置
version: 1

credentials:
  ds: { from_env: "DEEPSEEK_API_KEY" }
  hook: { from_file: "~/secrets/hook.txt" }

adapters:
  # 四条不能用的命令行
  dsh-native:
    kind: "headless-subprocess"
    bin: "npx"
    args: [
        "-y",
        "@deepseek-harness/headless", # 包名不对
        "{{MAX_TURNS}}",
      ]
    model_bind: "KEY -> settings.yaml:apiKey"

  claude-native:
    kind: "cli-stdin"
    bin: "claude"
    args: ["--no-browser", "--project", "{{WORKTREE}}", "@{{PROMPT_FILE}}"]
    model_bind_default: "claude-sonnet-4-6"
    capture: [stdout, stderr, .claude/log.ndjson]

  codex-native: { kind: "cli-stdin", bin: "npx", args: ["-y", "openai-codex@latest", "run"] }
  kimi-native: { kind: "cli-stdin", bin: "kimi-cli", args: ["--cwd", "{{WORKTREE}}", "-f", "{{PROMPT_FILE}}"] }

  team-bot:
    kind: "bot-webhook-poll"
    webhook_url: "{{CRED.hook}}"
    body_template:
      title: "#{{RUN_ID}} {{TASK_TITLE|truncate 40}}"
      polling_every: 20 # 秒

rules:
  - if:
      has_keyword: ["夜里跑", "手机"]
      or_network: ["cn"]
    then:
      { adapter: team-bot, model: "glm-5.3", max_turns: 250, budget_cny: 12 }

  # 小改动
  - if:
      complexity: "low"
      file_estimate: "< 5 files"
    then: { adapter: dsh-native, fallback: [claude-native/sonnet] }

  - else:
      then: { adapter: dsh-native, model: "deepseek-v4-flash" }
