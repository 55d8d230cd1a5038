//go:build unix

package setup_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"troika/worktree"
	"troika/worktree/gittest"
	"troika/worktree/setup"
)

const (
	nodeApp      = `{"scripts": {"test": "vitest", "lint": "eslint ."}, "devDependencies": {"vitest": "1"}}`
	pytestFile   = "def test_one():\n    pass\n"
	unittestFile = "import unittest\nclass One(unittest.TestCase): pass\n"
	lockedPytest = "[[package]]\nname = \"pytest\"\n"
	ownPytest    = ".venv/bin/python -m pytest"
	makeVenv     = "python3 -m venv .venv"
)

func TestPropose(t *testing.T) {
	type files = map[string]string
	type list = []string
	for name, c := range map[string]struct {
		files               files
		setup, copy, checks list
	}{
		"nothing": {files: files{"README.md": ""}},
		"npm": {
			files: files{"package.json": "\ufeff" + nodeApp, "package-lock.json": "", ".gitignore": ".env*", ".env": "", ".env.production": "", "api/.env.test": ""},
			setup: list{"npm ci"}, copy: list{".env", "api/.env.test"}, checks: list{"npm run lint", "npm test"},
		},
		"npm without dependencies": {files: files{"package.json": `{"scripts": {"test": "node --test", "lint": "x --fix"}}`}, checks: list{"npm test"}},
		"npm init":                 {files: files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}},
		"broken package.json":      {files: files{"package.json": `{`}},
		"pnpm workspace": {
			files: files{"package.json": nodeApp, "pnpm-lock.yaml": "", "pnpm-workspace.yaml": "", "web/package.json": nodeApp},
			setup: list{"pnpm install --frozen-lockfile"}, checks: list{"pnpm run lint", "pnpm test"},
		},
		"npm workspaces that test themselves": {
			files: files{"package.json": `{"workspaces": ["./packages/*"]}`, "package-lock.json": "", "packages/a/package.json": nodeApp, "packages/b/package.json": "{}"},
			setup: list{"npm ci"}, checks: list{"npm test --workspaces --if-present"},
		},
		"npm workspaces with tests only outside": {
			files: files{"package.json": `{"workspaces": ["packages/*"]}`, "package-lock.json": "", "packages/b/package.json": "{}", "old/package.json": nodeApp},
			setup: list{"npm ci"},
		},
		"pnpm members that test themselves": {
			files: files{
				"package.json": "{}", "pnpm-lock.yaml": "", "pnpm-workspace.yaml": "packages: ['apps/*', '!apps/toy']\r\n",
				"apps/web/package.json": nodeApp, "apps/toy/package.json": `{"scripts": {"test": "jest --watch"}}`,
			},
			setup: list{"pnpm install --frozen-lockfile"}, checks: list{"pnpm --recursive test"},
		},
		"yarn 1": {files: files{"package.json": nodeApp, "yarn.lock": ""}, setup: list{"yarn install --frozen-lockfile"}, checks: list{"yarn run lint", "yarn test"}},
		"yarn 4": {
			files: files{"package.json": `{"packageManager": "yarn@4.1.0", "dependencies": {"a": "1"}}`, "yarn.lock": "", "package-lock.json": ""},
			setup: list{"yarn install --immutable"},
		},
		"uv": {
			files: files{"pyproject.toml": "[project]\n[dependency-groups]\ntest = ['pytest']", "uv.lock": lockedPytest, "tests/test_a.py": pytestFile},
			setup: list{"uv sync --frozen --group test"}, checks: list{ownPytest},
		},
		"poetry": {
			files: files{"pyproject.toml": "[tool.poetry]\nname = 'a'", "poetry.lock": lockedPytest, "tests/test_a.py": pytestFile},
			setup: list{makeVenv, `VIRTUAL_ENV="$PWD/.venv" poetry install`}, checks: list{ownPytest},
		},
		"pip package": {
			files: files{"pyproject.toml": "[project]\r\n[project.optional-dependencies]\r\ntest = ['pytest']\r\n", "tests/test_a.py": pytestFile},
			setup: list{makeVenv, ".venv/bin/python -m pip install -e '.[test]'"}, checks: list{ownPytest},
		},
		"pip requirements": {
			files: files{"requirements.txt": "flask", "requirements-dev.txt": "ruff", "test_a.py": pytestFile},
			setup: list{makeVenv, ".venv/bin/python -m pip install -r requirements.txt -r requirements-dev.txt", ".venv/bin/python -m pip install pytest"}, checks: list{ownPytest},
		},
		"plain python": {files: files{"a.py": "", "tests/test_a.py": unittestFile}, checks: list{"python3 -m unittest discover -s tests"}},
		"unittest package in a plain folder": {
			files: files{"tests/unit/__init__.py": "", "tests/unit/test_a.py": unittestFile}, checks: list{"python3 -m unittest discover -s tests"},
		},
		"python back end": {
			files: files{"api/requirements.txt": "", "api/tests/__init__.py": "", "api/tests/test_a.py": unittestFile},
			setup: list{"cd api && " + makeVenv, "cd api && .venv/bin/python -m pip install -r requirements.txt"}, checks: list{"cd api && .venv/bin/python -m unittest discover"},
		},
		"go with a front end": {
			files: files{"go.mod": "", "Makefile": "test:\n", "前端 app/package.json": nodeApp, "前端 app/package-lock.json": "", "examples/go.mod": ""},
			setup: list{"cd '前端 app' && npm ci"}, checks: list{"cd '前端 app' && npm run lint", "cd '前端 app' && npm test", "go vet ./...", "go test ./..."},
		},
		"cargo": {files: files{"Cargo.toml": "[workspace]", "core/Cargo.toml": ""}, checks: list{"cargo test --workspace"}},
		"make":  {files: files{"Makefile": "test := x\n.PHONY: check\nall check: lib\n\techo test: done\n"}, checks: list{"make check"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkout := gittest.New(t, c.files)
			manager := worktree.NewManager(t.TempDir())
			defer manager.Close()
			repo, err := manager.Open(t.Context(), checkout.Path, checkout.Env)
			require.NoError(t, err)

			proposal, err := setup.Propose(t.Context(), repo)

			require.NoError(t, err)
			require.Equal(t, setup.Proposal{Setup: append(list{}, c.setup...), Copy: append(list{}, c.copy...), Checks: append(list{}, c.checks...)}, proposal)
		})
	}
}
