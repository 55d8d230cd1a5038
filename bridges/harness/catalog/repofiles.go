package catalog

// RepoFiles match the files in a repository through which some harness would run
// commands unasked: hooks, plugins, tools, language and MCP servers.
var RepoFiles = []string{
	".mcp.json", "mcp.json", "lsp.json", ".lsp.json", "bunfig.toml", "opencode.json", "opencode.jsonc",
	".claude/settings*.json", ".claude/hooks/*", ".claude/tools/*", ".claude/agents/*.md", ".claude/commands/*.md", ".claude/skills/*/SKILL.md",
	".codex/*.toml", ".codex/*.json", ".codex/rules/*", ".codex/tools/*",
	".dsh/*.yml", ".kimi-code/*.json", ".kimi-code/*.toml", ".zcode/*.json",
	".omp/*.json", ".omp/*.y*ml", ".omp/commands/*/*", ".omp/extensions/*", ".omp/extensions/*/*", ".omp/hooks/*/*", ".omp/plugins/*", ".omp/tools/*", ".omp/tools/*/*",
	".opencode/opencode.json*", ".opencode/plugin*/*", ".opencode/tool*/*",
	".gemini/settings.json", ".gemini/.env", ".qwen/settings.json", ".qwen/.env",
}
