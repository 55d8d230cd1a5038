package approval

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// call is one program with its arguments.
type call struct {
	// settings are the NAME=value words before it that may change what it does.
	settings []word
	words    []word
	// dirs are the folders that it may run in.
	dirs []string
	// guessed marks what another call may go on to run. Only deny and ask rules see it.
	guessed bool
	// piped says that its input comes from a pipe.
	piped bool
	// powerShell says that PowerShell runs it, where names such as cat and rm are its own commands.
	powerShell bool
}

func callOf(expression *syntax.CallExpr) (c call) {
	for _, assign := range expression.Assigns {
		setting := literal("")
		if assign.Value != nil {
			setting = readWord(assign.Value)
		}
		name := assign.Name.Value + "="
		setting.text, setting.mask = name+setting.text, name+setting.mask
		setting.unknown = setting.unknown || assign.Append || assign.Index != nil || assign.Array != nil
		c.set(setting)
	}
	for _, arg := range expression.Args {
		c.words = append(c.words, readWord(arg))
	}
	return c
}

func (c *call) set(setting word) {
	name, value, _ := strings.Cut(setting.text, "=")
	if !setting.fixed() || !listed(harmlessVariables, name) || strings.Contains(value, "/") {
		c.settings = append(slices.Clip(c.settings), setting)
	}
}

func (c call) String() string { return strings.Join(texts(c.spelled()), " ") }

// program is the name that the call can be trusted to run: ./git is not git.
func (c call) program() string {
	if folder, name := path.Split(c.words[0].text); listed(systemFolders, folder) {
		return name
	}
	return c.words[0].text
}

// anyProgram is the name that the call may run, wherever it is and however it is spelt.
func (c call) anyProgram() string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(c.words[0].text, `\`, "/")))
	if extension := path.Ext(name); listed(".exe .cmd .bat", extension) {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

// spelled is the call as an allow rule must spell it.
func (c call) spelled() []word {
	words := slices.Concat(c.settings, c.words)
	if program := &words[len(c.settings)]; program.fixed() {
		*program = literal(c.program())
	}
	return words
}

func (c call) with(words []word) call {
	c.words = words
	return c
}

// listed reports whether name is one of the space-separated names.
func listed(names, name string) bool {
	return name != "" && !strings.Contains(name, " ") && strings.Contains(" "+names+" ", " "+name+" ")
}

const (
	systemFolders     = "/bin/ /usr/bin/ /usr/local/bin/ /opt/homebrew/bin/ /run/current-system/sw/bin/"
	harmlessVariables = "CI LANG LC_ALL TZ NO_COLOR FORCE_COLOR COLUMNS DEBUG NODE_ENV RUST_BACKTRACE RUST_LOG " +
		"CGO_ENABLED GOOS GOARCH PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE"
)
