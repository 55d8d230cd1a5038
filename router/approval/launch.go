package approval

import (
	"slices"
	"strings"
)

const (
	shells      = "sh bash zsh dash ksh ash"
	powerShells = "pwsh powershell"
	otherShells = "fish csh tcsh cmd " + powerShells
	// launchers run a command that is given somewhere among their arguments.
	launchers = "env command builtin exec nohup nice time timeout stdbuf setsid ionice sudo doas su xargs find watch " +
		"parallel flock chroot unshare strace busybox npx bunx uvx eval trap alias wsl"
	// managers do the same after run or exec.
	managers = "npm pnpm yarn bun uv poetry pipenv bundle conda mise direnv"
)

// run records a call. A wrapper that changes nothing is judged by what it wraps.
func (s *script) run(c call) {
	if len(s.calls) >= maxCalls {
		s.cannotTell(tooLong)
		return
	}
	c.guessed = s.guessing
	if !c.words[0].fixed() {
		s.cannotTell("the program's name is known only when it runs")
		return
	}
	inner, wraps := unwrap(c)
	text, parse := s.scriptOf(c)
	if wraps || parse != nil {
		c.guessed = true
	}
	s.calls = append(s.calls, c)
	switch {
	case wraps:
		s.run(inner)
	case parse != nil:
		s.here = c.dirs
		parse(text)
	default:
		s.guessLaunched(c)
	}
}

// scriptOf returns the script that a call plainly hands to a shell, and what reads it. That is nil for any other call.
func (s *script) scriptOf(c call) (text string, parse func(string)) {
	if text, ok := shellScript(c); ok {
		return text, s.parse
	}
	if text, ok := powerShellScript(c); ok {
		return text, s.parsePowerShell
	}
	return "", nil
}

// unwrap removes a wrapper, or git's own options, where their meaning is plain.
func unwrap(c call) (inner call, ok bool) {
	args := c.words[1:]
	skip := 0
	if c.powerShell && c.program() != "git" {
		return c, false // behind a wrapper, cat is a program and not the cmdlet
	}
	switch c.program() {
	case "command", "nohup", "nice", "time":
	case "timeout":
		skip = 1
	case "env":
		for ; skip < len(args) && !args[skip].isFlag() && strings.Contains(args[skip].text, "="); skip++ {
			c.set(args[skip])
		}
	case "git":
		if len(args) > 2 && args[0].text == "-C" && args[1].fixed() {
			c.dirs = below(c.dirs, args[1].text)
			return c.with(slices.Concat(c.words[:1], args[2:])), true
		}
		if len(args) > 1 && listed("--no-pager -P --no-optional-locks", args[0].text) {
			return c.with(slices.Concat(c.words[:1], args[1:])), true
		}
		return c, false
	default:
		return c, false
	}
	if skip >= len(args) || !allFixed(args[:skip]) || args[0].isFlag() || args[skip].isFlag() || args[skip].text == "cd" {
		return c, false
	}
	return c.with(args[skip:]), true
}

// shellScript returns the script of a plain sh -c.
func shellScript(c call) (text string, ok bool) {
	if !listed(shells, c.program()) || len(c.settings) > 0 || len(c.words) < 3 || !allFixed(c.words) {
		return "", false
	}
	flags := texts(c.words[1 : len(c.words)-1])
	for _, flag := range flags {
		if !strings.HasPrefix(flag, "-") || strings.Trim(flag[1:], "celux") != "" {
			return "", false
		}
	}
	return c.words[len(c.words)-1].text, strings.Contains(flags[len(flags)-1], "c")
}

// guessLaunched finds what a launcher or an unusual shell may run, for deny and ask rules.
func (s *script) guessLaunched(c call) {
	name, args := c.anyProgram(), c.words[1:]
	isShell := listed(shells+" "+otherShells, name)
	takesScript := isShell || listed("eval trap su watch parallel flock env alias", name)
	manages := listed(managers, name) && len(args) > 0 && listed("run exec dlx x", args[0].text)
	if name == "git" {
		s.guessGit(c)
	}
	if !isShell && !manages && !listed(launchers, name) || name == "find" && !slices.ContainsFunc(args, runsFound) {
		return
	}
	if isShell && !slices.ContainsFunc(args, func(w word) bool { return !w.isFlag() }) {
		s.cannotTell("a shell would run whatever it is fed")
	}
	if (isShell || name == "eval") && slices.ContainsFunc(args, func(w word) bool { return w.unknown }) {
		s.cannotTell("the script is known only when it runs")
	}
	if name == "xargs" {
		args = append(slices.Clip(args), word{unknown: true})
	}
	switch {
	case listed(powerShells, name):
		if slices.ContainsFunc(args, encodesScript) {
			s.cannotTell("the script is encoded")
		}
		c.powerShell = true
		s.guessArguments(c, args, s.parsePowerShell)
	case takesScript:
		s.guessArguments(c, args, s.parse)
	default:
		s.guessArguments(c, args, nil)
	}
}

// guessArguments takes each argument of a call for the start of a command, or, given parse, for a script.
func (s *script) guessArguments(c call, args []word, parse func(string)) {
	was := s.guessing
	s.guessing = true
	for i, arg := range args {
		switch {
		case len(s.calls) >= maxCalls:
			s.cannotTell(tooLong)
		case parse != nil && strings.ContainsAny(arg.text, " ;\n"):
			parse(strings.TrimPrefix(arg.text, "-S"))
		case arg.fixed() && !arg.isFlag() && !listed(launchers, call{words: args[i:]}.anyProgram()):
			s.run(c.with(args[i:]))
		case arg.fixed() && !arg.isFlag():
			parse = s.parse
			s.calls = append(s.calls, call{words: args[i:], guessed: true})
		}
	}
	s.guessing = was
}

func runsFound(w word) bool { return listed("-exec -execdir -ok -okdir", w.text) }

// guessGit finds the subcommand behind options such as -c, which can also rename one.
func (s *script) guessGit(c call) {
	args := c.words[1:]
	for len(args) > 0 && args[0].isFlag() {
		if listed("-c -C --git-dir --work-tree --namespace --config-env", args[0].text) && len(args) > 1 {
			args = args[1:]
		}
		if strings.Contains(strings.ToLower(args[0].text), "alias.") {
			s.cannotTell("it defines a git alias")
		}
		args = args[1:]
	}
	if len(args) < len(c.words)-1 {
		s.calls = append(s.calls, call{words: slices.Concat(c.words[:1], args), guessed: true})
	}
}
