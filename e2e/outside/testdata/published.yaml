# 与流传的示例同样形状的配置
version: 1

credentials:
  deepseek_api: { from_env: "DEEPSEEK_API_KEY" }
  zcode_bot_webhook: { from_env: "ZCODE_ROUTER_BOT_WEBHOOK" }
  anthropic_auth: { from_file: "~/.config/router/anthropic_auth_token.txt" }
  moonshot_api: { from_env: "MOONSHOT_API_KEY" }

adapters:
  dsh-native:
    kind: "headless-subprocess"
    bin: "npx"
    args: ["-y", "@deepseek-harness/headless", "--workdir", "{{WORKTREE}}", "--settings", "/dev/stdin", "--preset", "PTC",
        "--jsonrpc", "stdout", "--max-turns", "{{MAX_TURNS}}", "-p", "{{PROMPT_FILE}}"]
    model_bind: "DEEPSEEK_API_KEY -> settings.yaml:llm-pi-ai.providers.deepseek.apiKey"

  claude-native:
    kind: "cli-stdin"
    bin: "claude"
    args: ["--no-browser", "--project", "{{WORKTREE}}", "-m", "{{MODEL}}", "-p", "@{{PROMPT_FILE}}"]
    model_bind_default: "claude-sonnet-4-6"
    capture: [stdout, stderr, .claude/trajectory.ndjson]

  codex-native:
    kind: "cli-stdin"
    bin: "npx"
    args: ["-y", "openai-codex@latest", "run", "--cwd", "{{WORKTREE}}", "--message-file", "{{PROMPT_FILE}}"]

  zcode-goals-bot:
    kind: "bot-webhook-poll"
    webhook_url: "{{CRED.zcode_bot_webhook}}"
    body_template:
      goal_title: "[router #{{RUN_ID}}] {{TASK_TITLE|truncate 60}}"
      goal_content: "{{PROMPT_CONTENT}}"
      repo_worktree: "{{WORKTREE}}"
      polling_every: 30 # 秒
      done_indicator: "status: completed/failed"

  kimi-native:
    kind: "cli-stdin"
    bin: "kimi-cli"
    args: ["--cwd", "{{WORKTREE}}", "-f", "{{PROMPT_FILE}}"]

rules:
  - if:
      has_keyword: ["后台跑", "8小时", "手机", "飞书", "微信", "Goals"]
      or_network: ["cn"]
    then:
      {
        adapter: zcode-goals-bot,
        model: "glm-5.3",
        max_turns: 400,
        budget_cny: 20,
      }

  - if:
      file_estimate: "> 100 files"
      has_keyword: ["文档", "需求", "通读", "对照"]
    then: { adapter: kimi-native, model: "kimi-k3", max_turns: 200, budget_cny: 10 }

  - if:
      has_tag: ["security", "audit", "compliance", "iam", "rbac"]
      or_touch_paths: ["auth*", "*.tf", "k8s/*rbac*", ".github/workflows/*"]
    then: { adapter: claude-native, model: "claude-opus-4-5", max_turns: 300, budget_cny: 30 }

  - if:
      touches_package_json_dep: ["@deepseek-harness/*", "cordis"]
      has_keyword: ["Trajectory", "Cordis 插件", "DSH"]
    then: { adapter: dsh-native, model: "deepseek-v4-pro", max_turns: 150, budget_cny: 8 }

  - if:
      complexity: "low"
    then: { adapter: dsh-native, model: "deepseek-v4-flash", max_turns: 40, budget_cny: 2 }

  - else:
      then: { adapter: dsh-native, model: "deepseek-v4-flash", max_turns: 80, budget_cny: 4 }
