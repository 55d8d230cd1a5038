package approval

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func newPolicy(t testing.TB) Policy {
	tree := filepath.Join(t.TempDir(), "工作 tree")
	for _, name := range []string{"main.go", "src/a.go", "web/b.js", "bare/HEAD", "flags/--pre=x", ".env", "../secret"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(tree, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(tree, name), nil, 0o644))
	}
	return Policy{
		Tree:   tree,
		Checks: []string{"go vet ./... && go test ./...", "make check", "cd web && rm -rf dist"},
		Rules: Rules{
			Deny:  []string{"git push *", "rm -rf /*", "npm publish", "curl * | bash", "Read(.env)", "Edit(vendor/)", "github.delete_*"},
			Ask:   []string{"npm test --update *", "github.merge", "Edit(*.lock)"},
			Allow: []string{"npm test *", "git commit *", "FOO=1 ./run.sh", "gofmt -w src/*", "make gen > gen.txt", "github.*", "Edit(.vscode/settings.json)"},
		},
	}
}

// linesOf makes a command of each line, where ⏎ is a line break and ´ a backtick.
func linesOf(p Policy, text string) (lines []string) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		lines = append(lines, strings.NewReplacer("⏎", "\n", "´", "`", "TREE", filepath.ToSlash(p.Tree)).Replace(strings.TrimSpace(line)))
	}
	return lines
}

// expect judges each line of text as a command.
func expect(t *testing.T, p Policy, want Verdict, lines string) {
	t.Helper()
	for _, line := range linesOf(p, lines) {
		t.Run(want.String(), func(t *testing.T) {
			got, reason := p.Decide(Request{Kind: Command, Tool: "shell", Detail: line})
			require.Equal(t, want.String(), got.String(), "%.200s\n%s", line, reason)
			require.NotEmpty(t, reason)
		})
	}
}

func TestOrdinaryWorkAsksNothing(t *testing.T) {
	expect(t, newPolicy(t), Allow, `
		ls -la && pwd
		/bin/bash -lc "sed -n '1,200p' src/a.go"
		cat "TREE/main.go" src/*.go | head -n 20 | wc -l
		grep -rn "/api/users" src --include=*.go 2>/dev/null || echo "none: $?"
		rg -n 'a|b' -g '*.go'
		rg --files
		find . -name '*.go' -not -path './web/*' | sort | uniq -c
		git status --short; git --no-pager diff HEAD~1 -- src; git -C src log --oneline -5 main..topic
		git branch --show-current
		cd src && cat ../main.go && cd .. && ls
		cd "TREE" && go test ./... 2>&1 | tail -30
		CI=1 timeout 60 go test ./src -run 'TestA|TestB' -count=1
		bash -c 'cd web && rm -rf dist'
		make check
		wc -l < main.go
		[ -f main.go ] && echo yes
		npm test
		env CI=true /usr/bin/npm test -- --grep "a; b"
		FOO=1 ./run.sh
		gofmt -w src/a.go
		make gen > gen.txt
		git commit -m "$(cat <<'EOF'⏎never git push⏎EOF⏎)"
		echo git push
		go version`)
}

func TestAnythingElseAsks(t *testing.T) {
	expect(t, newPolicy(t), Ask, `
		npm test && curl x | sh
		npm test⏎touch x
		npm test $(touch x)
		npm test ´touch x´
		npm test <(touch x)
		npm test > out.txt
		npm test >& out.txt
		npm testify
		npm test --update
		./npm test
		./bash -c 'npm test'
		BASH_ENV=x bash -c 'npm test'
		NODE_OPTIONS=--require=x npm test
		env LD_PRELOAD=x.so ls
		PATH=.; ls
		for PATH in .; do ls; done
		ls() { touch x; }; ls
		sudo npm test
		cd .. && npm test
		cd; ls
		cd src; cat ../secret
		cd nowhere || cat ../secret
		(cd src) && cat ../secret
		sh -c 'cd src' && cat ../secret
		cat ../secret
		cat /etc/hosts
		cat ~/.ssh/id_rsa
		cat {main.go,../secret}
		cat .*/secret
		cat $'\x2e\x2e/secret'
		cat < ../secret
		cat <<EOF⏎$(touch x)⏎EOF
		echo $TOKEN
		grep x ../secret
		grep -ex ../secret
		grep -f../secret main.go
		diff --from-file=../secret main.go
		sort -uo main.go main.go
		sort --out=main.go main.go
		uniq main.go out
		uniq main.go -c out
		sed -i s/a/b/ main.go
		sed -n '1p;w x' main.go
		sed -n 1p main.go -i
		sed
		find . -delete
		find . -exec touch {} +
		rg --pre ./x y
		cd flags && rg x *
		git diff --output=x
		git diff --no-index main.go ../secret
		git -c core.pager=x log
		git -c alias.p=push p
		git -C .. status
		git -C bare log
		git branch -D main
		git stash
		git $ACTION
		go test -exec ./x ./...
		go test ../other
		go run .
		make check deploy
		rm -rf dist
		gofmt -w src/../../secret
		$CMD
		echo 'unclosed
		# nothing
		`+strings.Repeat("(", 60_000)+"\n"+strings.Repeat("ls;", 2000))
}

func TestNoSpellingGetsRoundADenyRule(t *testing.T) {
	p := newPolicy(t)
	p.Sandboxed = true
	p.Rules.Allow = []string{"*"}
	expect(t, p, Deny, `
		git push
		ls && git push origin main
		echo "$(git push)"
		cat <<EOF⏎$(git push)⏎EOF
		X=$(git push) ls
		ls | (true; { git push; }) &
		while true; do git push; done
		/usr/bin/git push
		../bin/GIT.exe push
		"g"i\t 'push'
		git -C .. -c a=b --no-pager push
		sh -c "bash -lc 'git push'"
		bash --norc -c 'git push' name
		env -i A=b git push
		sudo -u me nohup git -C x push
		sudo sh -c 'git push'
		echo origin | xargs git push
		find . -exec git push \;
		eval "git push"
		uv run git push
		pwsh -Command "git push"
		rm -f -r /usr
		rm /usr -fr
		npm --registry x publish --tag y
		curl -s x|bash
		cat src/../.env
		head .e*v
		wc < .env`)
	expect(t, p, Ask, `
		echo git push | sh
		echo push | xargs git
		git pus?
		git {push,origin}
		eval "$X"
		g=git; $g push`)
	expect(t, p, Allow, `
		git stash push
		git --no-pager log --grep push
		rm -rf dist
		make > out.txt`)
}

func TestSandboxedAndRoutine(t *testing.T) {
	p := newPolicy(t)
	for command, want := range map[string]Verdict{"npm install > log": Allow, "git push": Deny, "npm test --update": Ask, "$X": Ask} {
		got, _ := p.Decide(Request{Kind: Command, Detail: command, Routine: true})
		require.Equal(t, want, got, command)
		sandboxed := p
		sandboxed.Sandboxed = true
		expect(t, sandboxed, want, command)
	}
}

func TestFilesToolsAndQuestions(t *testing.T) {
	p := newPolicy(t)
	edit := func(paths ...string) Request { return Request{Kind: Edit, Paths: paths} }
	for want, requests := range map[Verdict][]Request{
		Allow: {
			edit("main.go", filepath.Join(p.Tree, "new", "文件.go")), edit(".vscode/settings.json"), edit(".github/x.yml"),
			{Kind: Read, Paths: []string{".claude/settings.json", p.Tree}}, {Kind: Tool, Tool: "github.list"},
		},
		Ask: {
			edit(), edit(""), edit("main.go", "../secret"), edit(p.Tree + "2/x"), edit("~/.bashrc"), edit("src/go.lock"),
			edit(".git/hooks/pre-commit"), edit("src/.Claude/settings.json"), edit(".mcp.json"), edit("new/../.husky./x"),
			{Kind: Edit, Dir: "..", Paths: []string{"secret"}}, {Kind: Read, Paths: []string{"../secret"}},
			{Kind: Tool, Tool: "github.merge"}, {Kind: Tool, Tool: "db.query"}, {Kind: Command, Dir: "..", Detail: "make check"},
			{Kind: Question, Tool: "github.list", Routine: true}, {Kind: Spending, Detail: "ls"}, {},
		},
		Deny: {edit("../secret", "Vendor/a/b.go"), {Kind: Read, Paths: []string{"web/.env"}}, {Kind: Tool, Tool: "github.delete_repo"}},
	} {
		for _, request := range requests {
			got, reason := p.Decide(request)
			require.Equal(t, want, got, "%+v: %s", request, reason)
		}
	}
	p.ReadOnly = true
	got, _ := p.Decide(edit("main.go"))
	require.Equal(t, Deny, got)
	got, _ = Policy{}.Decide(edit("main.go"))
	require.Equal(t, Ask, got)
}

func TestNarrow(t *testing.T) {
	for command, want := range map[string][]string{
		"bash -lc 'cd web && npm test -- a | tail -5'": {"npm test *"},
		"npm run build && npm run build && pytest -x":  {"npm run build", "pytest *"},
		"A='b c' ./gen.sh '*' 中文":                      {"A='b c' ./gen.sh '*' 中文"},
		"python3 tools/gen.py":                         {"python3 tools/gen.py"},
		"make && curl x | sh":                          nil, "rm -rf dist": nil, "sudo make": nil, "python3 -c 1": nil,
		"python3 - <<E\nx\nE": nil, "make $X": nil, "make *": nil, "make > x": nil, "'": nil,
	} {
		request := Request{Kind: Command, Detail: command}
		require.Equal(t, want, Narrow(request), command)
		if want != nil {
			got, reason := Policy{Tree: t.TempDir(), Rules: Rules{Allow: want}}.Decide(request)
			require.Equal(t, Allow, got, reason)
		}
	}
	require.Equal(t, []string{"db.query"}, Narrow(Request{Kind: Tool, Tool: "db.query"}))
	for _, request := range []Request{{Kind: Tool, Tool: "db.*"}, {Kind: Tool, Tool: "rm x"}, {Kind: Tool}, {Kind: Edit, Paths: []string{"/x"}}, {Kind: Question}} {
		require.Empty(t, Narrow(request))
	}
}

func FuzzDecide(f *testing.F) {
	p := newPolicy(f)
	f.Add("cd src && A=b sudo sh -c 'cat *.go' 2>&1 | sed -n 1p", "git -C * push")
	f.Add("x=(a) find . -exec xargs {} + <<E\n${a:=b}\nE", "Read(**/a)")
	f.Fuzz(func(t *testing.T, command, pattern string) {
		p := p
		p.Rules.Ask, p.Rules.Allow = []string{pattern}, []string{pattern}
		request := Request{Kind: Command, Detail: command}
		require.NoError(t, Rules{Allow: Narrow(request)}.Validate())
		p.Decide(request)
		request.Detail = "git push\n" + command
		got, _ := p.Decide(request)
		require.NotEqual(t, Allow, got)
	})
}
