package approval

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func newSecretPolicy(t *testing.T) Policy {
	p := newPolicy(t)
	require.NoError(t, os.MkdirAll(filepath.Join(p.Tree, "deploy", "local"), 0o755))
	for name, content := range map[string]string{".gitignore": ".env\nlocal/\n", "deploy/local/.env": ""} {
		require.NoError(t, os.WriteFile(filepath.Join(p.Tree, name), []byte(content), 0o644))
	}
	return p
}

func TestASearchMayNotOpenAFileUnderAReadRule(t *testing.T) {
	p := newSecretPolicy(t)
	expect(t, p, Deny, `
		grep -r KEY
		grep -rn KEY .
		grep -rA 3 src
		grep --recursive -e KEY src deploy
		ls | grep -r KEY
		grep -r KEY d*
		grep -r KEY --include='.e*'
		grep -r KEY --exclude=main.go --include='*.go'
		grep -r KEY --exclude=deploy deploy
		grep -r KEY --exclude-dir=deploy
		cd deploy && grep -r KEY
		rg -uu KEY
		rg --no-ignore-vcs KEY
		rg KEY -g .env
		rg KEY -g '!.env' -g '*'
		rg KEY deploy/local
		git show HEAD:.env
		git cat-file -p main:deploy/.env`)
	expect(t, p, Allow, `
		grep KEY main.go
		grep -r KEY src web
		grep -re KEY src
		grep -r KEY . --include='*.go' --include '*.js'
		grep -r KEY . --exclude='.env*'
		grep -r KEY . --exclude=.env
		grep -r KEY deploy --exclude-dir=local
		grep -r KEY deploy --exclude-dir='local*'
		cd src && grep -r KEY
		rg KEY
		rg KEY -g '*.{go,js}'
		rg -uu KEY -g '!.env'
		rg -uu KEY deploy --glob '!deploy/local/**'
		rg -uu --files
		ls | rg -uu KEY
		git grep KEY -- src
		git show HEAD:main.go --format=%an:%s`)

	_, reason := p.Decide(Request{Kind: Command, Detail: "grep -r KEY deploy"})
	require.Equal(t, "rule: Read(.env); leave deploy/local/.env out of the search", reason)

	p.Rules = Rules{Ask: []string{"Read(src/)"}}
	expect(t, p, Ask, "rg KEY\ngit grep KEY")
	expect(t, p, Allow, "rg KEY web\nrg KEY -g '!src'")
}

func TestAHarnessesOwnSearchIsHeldToReadRules(t *testing.T) {
	p := newSecretPolicy(t)
	for search, want := range map[*Search]Verdict{Ripgrep(): Allow, Ripgrep("*.go"): Allow, Ripgrep("*.go", ".env*"): Deny} {
		got, reason := p.Decide(Request{Kind: Read, Paths: []string{p.Tree}, Search: search, Routine: true})
		require.Equal(t, want, got, reason)
	}
}

func TestLeaveForSandboxedCommandsDoesNotCoverAFileUnderAReadRule(t *testing.T) {
	p := newSecretPolicy(t)
	p.Sandboxed = true
	expect(t, p, Ask, `
		base64 .env
		source .env
		cp deploy/local/.env x
		node --env-file=.env x.js
		grep -r KEY ..
		grep -r KEY "$DIR"`)
	expect(t, p, Allow, `
		base64 main.go
		cp main.go src/.env
		grep -r KEY ../secret`)
}
