package approval

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// expectPowerShell judges each line as a PowerShell tool sends it, and wrapped in a call to PowerShell.
func expectPowerShell(t *testing.T, p Policy, want Verdict, lines string) {
	t.Helper()
	for _, line := range linesOf(p, lines) {
		quoted := "'" + strings.ReplaceAll(line, "'", `'"'"'`) + "'"
		for shell, command := range map[Shell]string{PowerShell: line, Bash: `"C:\\WINDOWS\\System32\\WindowsPowerShell\\v1.0\\powershell.exe" -Command ` + quoted} {
			got, reason := p.Decide(Request{Kind: Command, Shell: shell, Detail: command})
			require.Equal(t, want.String(), got.String(), "%.200s\n%s", command, reason)
		}
	}
}

func TestPlainPowerShellAsksNothing(t *testing.T) {
	expectPowerShell(t, newPolicy(t), Allow, `
		Get-ChildItem -Recurse -File -Filter *.go | Select-Object Name, Length | Format-Table -AutoSize
		Get-Content -Encoding utf8 -LiteralPath 'src\a.go' | select -Skip 10 -First 20
		gc main.go -TotalCount 5; ls; pwd # all; touch x
		Select-String -Pattern 'a: (b|c)$' -Path main.go,src/a.go
		sls '^/api' main.go | Measure-Object -Line
		ls -Depth 2 -ErrorAction SilentlyContinue | sort -Property Length -Descending
		Test-Path "TREE/main.go"
		rg -n "a|b" src 2>$null
		git.exe status --short⏎git -C src log --format='%h %s'
		Set-Location src && cat ..\main.go
		go test ./... -run 'A|B' -count=1 2>&1 | Out-String
		npm.cmd test -- --grep "a; b"
		& 'npm' test
		git commit -m 'it''s no git push'
		Write-Output "git push"
		make check`)
}

func TestOtherPowerShellAsks(t *testing.T) {
	p := newPolicy(t)
	p.Rules.Ask = nil // one that may match would ask for a line that is otherwise let through
	expectPowerShell(t, p, Ask, `
		cat ..\secret
		cat main.go -tail ../secret
		sort ../secret
		cat main.go,..\secret
		cat -Path:..\secret
		cat Env:TOKEN
		cat '~\.ssh\id_rsa'
		cat '.E*V'
		cat main.go -Wait
		ls ..\*
		ls | cat
		echo .. |⏎ls
		'..' | ls
		cd Env:; ls
		cd src; cat ..\secret
		sls '-Pattern' ..\secret
		sls ..\secret -Pattern x
		sls -Path main.go,..\secret x
		env sort ..\secret
		sort.exe /O main.go
		echo "a\"; touch x; echo \""
		echo 'a’; touch x; echo ‘b'
		echo 'a'#'⏎touch x #'
		echo $env:TOKEN
		echo "$(touch x)"
		echo (touch x)
		echo a > main.go
		echo a >$nullx
		echo 'unclosed
		cat .'..\secret'
		ls | Sort-Object { touch x }
		ls | Out-File x
		npm test 'a&calc'
		npm.cmd test 'a|git push'
		npm test --% # & calc
		git log 'a" --output=x "b'
		gofmt -w src/..\..\secret
		.\npm test
		$env:NODE_OPTIONS='-r x'; npm test
		[IO.File]::Delete('main.go')
		Remove-Item dist
		`+strings.Repeat(`"$(`, 20_000)+"\n"+strings.Repeat("iex ", 20_000))
	expect(t, p, Ask, `
		./pwsh -Command ls
		'C:\Users\me\pwsh.exe' -Command ls
		pwsh -WorkingDirectory .. -Command ls
		pwsh -File ls`)
}

func TestDenyRulesSeeIntoPowerShell(t *testing.T) {
	p := newPolicy(t)
	p.Rules.Allow = []string{"*"}
	p.Rules.Deny = append(p.Rules.Deny, "wget *", "Copy-Item -Recurse *")
	expectPowerShell(t, p, Deny, `
		GIT.EXE push
		& "C:\Program Files\Git\cmd\git.exe" push
		C:\tools\git.exe -C .. push
		g´it ´⏎ push
		git push > log.txt
		git add .; if ($?) { git push }
		$out = git push 2>&1
		$out=git push
		echo "done: $(git push)"
		1..3 | ForEach-Object { git push }
		$text = @'⏎it's⏎'@⏎git push
		iex 'git push'
		Start-Process git -ArgumentList push
		cmd /c git push
		pwsh -ExecutionPolicy Bypass -c 'if (1) {git push}'
		Remove-Item -Force -Recurse \Users
		ri -r -fo /Users
		Invoke-RestMethod x
		cp -r a b
		type web\..\.env`)
	expectPowerShell(t, p, Ask, `
		& $program push
		git $action
		git @words
		Set-Alias g git; g push
		powershell -enc ZwBpAHQA
		'git push' | iex`)
	expectPowerShell(t, p, Allow, `
		Remove-Item -Recurse -Force dist
		Copy-Item a b`)
}

func TestAnUnnamedShellMustPassAsEach(t *testing.T) {
	p := newPolicy(t)
	for want, lines := range map[Verdict]string{
		Allow: "git status && npm test\nGet-Content main.go\ngrep -n x main.go | head",
		Ask:   `cat ..\secret` + "\n" + `echo "a\"; touch x; echo \""` + "\necho 'a & del x'\necho %TOKEN%",
		Deny:  `C:\tools\git.exe push`,
	} {
		for _, line := range linesOf(p, lines) {
			got, reason := p.Decide(Request{Kind: Command, Shell: AnyShell, Detail: line})
			require.Equal(t, want, got, "%s: %s", line, reason)
		}
	}
}

func TestNarrowPowerShell(t *testing.T) {
	for command, want := range map[string][]string{
		"cd web; npm.cmd test | select -Last 5": {"npm test *"},
		`.\build.ps1 -Fast`:                     {`'.\build.ps1' -Fast`},
		"Remove-Item dist":                      nil, "iwr x": nil, "iex x": nil, "make $x": nil,
	} {
		require.Equal(t, want, Narrow(Request{Kind: Command, Shell: PowerShell, Detail: command}), command)
	}
}

func FuzzPowerShell(f *testing.F) {
	p := newPolicy(f)
	f.Add("cd src && $a = & 'x''y' -b:c,d \"`\"$(ls)\" 2>&1 | sls a *.go # c")
	f.Add("iex @'\nx\n'@; pwsh -c \"rm -R\"")
	f.Fuzz(func(t *testing.T, command string) {
		request := Request{Kind: Command, Shell: PowerShell, Detail: command}
		require.NoError(t, Rules{Allow: Narrow(request)}.Validate())
		p.Decide(request)
		request.Detail = "git push\n" + command
		got, _ := p.Decide(request)
		require.NotEqual(t, Allow, got)
	})
}
