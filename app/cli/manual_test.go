package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"troika/bridges/harness/catalog"
	"troika/router/config"
	"troika/router/plan"
)

const checkout = "../.."

var (
	fence    = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	codeSpan = regexp.MustCompile("`([^`]+)`")
	link     = regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`)
	heading  = regexp.MustCompile(`(?m)^#+ (.*)$`)
)

// page is a file of the manual: its prose, and its examples by language.
type page struct {
	path, prose string
	examples    map[string][]string
}

func readPage(t *testing.T, path string) page {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	p := page{path, fence.ReplaceAllString(string(text), ""), map[string][]string{}}
	for _, block := range fence.FindAllStringSubmatch(string(text), -1) {
		p.examples[block[1]] = append(p.examples[block[1]], block[2])
	}
	return p
}

func eachPage(t *testing.T, check func(*testing.T, page)) {
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		paths, err := filepath.Glob(filepath.Join(checkout, pattern))
		require.NoError(t, err)
		require.NotEmpty(t, paths)
		for _, path := range paths {
			t.Run(filepath.Base(path), func(t *testing.T) { check(t, readPage(t, path)) })
		}
	}
}

// calls returns the arguments of each call of a program in a shell script, also after another program's --.
func calls(t *testing.T, program, script string) (found [][]string) {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	require.NoError(t, err, script)
	syntax.Walk(parsed, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			return true
		}
		words := []string{"--"}
		for _, word := range call.Args {
			text, err := expand.Literal(nil, word)
			if err != nil {
				text = "1" // what a command substitution gives
			}
			words = append(words, text)
		}
		for i := 1; i < len(words); i++ {
			if words[i-1] == "--" && words[i] == program {
				found = append(found, words[i+1:])
			}
		}
		return true
	})
	return found
}

// parse reads a command line as Main would, and runs nothing. A mention may leave out arguments and the last flag's value.
func parse(args []string, mention bool) error {
	cmd, rest, err := new(app).rootCommand().Find(args)
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	if err := cmd.ParseFlags(rest); err != nil && (!mention || !strings.HasPrefix(err.Error(), "flag needs an argument")) {
		return err
	}
	if mention && cmd.Flags().NArg() == 0 {
		return nil
	}
	return cmd.ValidateArgs(cmd.Flags().Args())
}

// filled turns the notation of a usage line into one command that it allows.
func filled(usage string) string {
	usage = regexp.MustCompile(`(\w)\|[\w|]+`).ReplaceAllString(usage, "$1")
	usage = regexp.MustCompile(`\bN\b`).ReplaceAllString(usage, "1")
	return strings.NewReplacer("[", "", "]", "", "\n", " ", ` \|`, "").Replace(usage)
}

func TestManualsCommandsParse(t *testing.T) {
	require.Error(t, parse([]string{"land", "--nothing"}, true))
	require.Error(t, parse([]string{"plan", "nothing"}, true))
	makefile, err := os.ReadFile(filepath.Join(checkout, "Makefile"))
	require.NoError(t, err)
	eachPage(t, func(t *testing.T, p page) {
		check := func(script string, mention bool) {
			for _, args := range calls(t, "troika", script) {
				require.NoError(t, parse(args, mention), "troika %s", strings.Join(args, " "))
			}
		}
		for _, script := range p.examples["sh"] {
			check(script, false)
			for _, args := range calls(t, "make", script) {
				require.True(t, strings.Contains(string(makefile), "\n"+args[0]+":"), "make %s", args[0])
			}
		}
		for _, span := range codeSpan.FindAllStringSubmatch(p.prose, -1) {
			if strings.HasPrefix(span[1], "troika ") {
				check(filled(span[1]), true)
			}
		}
	})
}

func TestHelpsExamplesParseAndTheReferenceHasEveryCommand(t *testing.T) {
	root := helpOf(new(app).rootCommand())
	var cells []string
	for _, row := range regexp.MustCompile("(?m)^\\| (`.*?) \\| ").FindAllStringSubmatch(commandTable(t), -1) {
		for _, span := range codeSpan.FindAllStringSubmatch(row[1], -1) {
			args := strings.Fields(filled(span[1]))
			require.NoError(t, parse(args, true), span[1])
			cells = append(cells, args[0])
		}
	}
	for _, command := range root.Commands {
		require.Contains(t, cells, strings.TrimPrefix(command.Command, "troika "))
		for _, args := range calls(t, "troika", command.Example) {
			require.NoError(t, parse(args, false), command.Example)
		}
	}
}

// commandTable is the part of the reference before its first section.
func commandTable(t *testing.T) string {
	table, _, _ := strings.Cut(readPage(t, filepath.Join(checkout, "docs/cli.md")).prose, "\n## ")
	return table
}

func TestManualsExamplesLoad(t *testing.T) {
	eachPage(t, func(t *testing.T, p page) {
		for _, example := range p.examples["json"] {
			require.True(t, json.Valid([]byte(example)), example)
		}
		for _, example := range p.examples["yaml"] {
			if regexp.MustCompile(`(?m)^leaves:`).MatchString(example) {
				decoded, err := plan.Decode(p.path, example)
				require.NoError(t, err)
				require.NoError(t, decoded.Check())
				continue
			}
			// An example may take its credentials as given.
			named := map[string]any{}
			for _, use := range regexp.MustCompile(`CRED\.([\w-]+)`).FindAllStringSubmatch(example, -1) {
				named[use[1]] = map[string]string{"from_env": "KEY"}
			}
			given, err := json.Marshal(map[string]any{"credentials": named})
			require.NoError(t, err)
			files := config.Files{User: filepath.Join(t.TempDir(), "given.yaml"), Local: filepath.Join(t.TempDir(), "example.yaml")}
			require.NoError(t, os.WriteFile(files.User, given, 0o600))
			require.NoError(t, os.WriteFile(files.Local, []byte(example), 0o600))
			loaded, err := config.Load(files)
			require.NoError(t, err, example)
			require.NoError(t, loaded.CheckAdapters(catalog.BuiltIn()), example)
		}
	})
}

// anchors are the names that GitHub gives a page's headings.
func (p page) anchors() (names []string) {
	for _, title := range heading.FindAllStringSubmatch(p.prose, -1) {
		name := regexp.MustCompile(`[^\pL\pN _-]`).ReplaceAllString(strings.ToLower(title[1]), "")
		names = append(names, strings.ReplaceAll(name, " ", "-"))
	}
	return names
}

func TestManualsLinksResolve(t *testing.T) {
	eachPage(t, func(t *testing.T, p page) {
		for _, found := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(p.prose, "code"), -1) {
			file, anchor, target := found[1], found[2], p.path
			if strings.Contains(file, "://") {
				continue
			} else if file != "" {
				target = filepath.Join(filepath.Dir(p.path), file)
			}
			_, err := os.Stat(target)
			require.NoError(t, err)
			if anchor != "" {
				require.Contains(t, readPage(t, target).anchors(), anchor, file)
			}
		}
	})
}

func TestBothReadmesListEveryPageAndGiveTheSameFigures(t *testing.T) {
	english, chinese := readPage(t, filepath.Join(checkout, "README.md")), readPage(t, filepath.Join(checkout, "README.zh.md"))
	eachPage(t, func(t *testing.T, p page) {
		if filepath.Base(filepath.Dir(p.path)) == "docs" {
			listed := fmt.Sprintf("(docs/%s)", filepath.Base(p.path))
			require.True(t, strings.Contains(english.prose, listed) && strings.Contains(chinese.prose, listed), "a README lacks %s", listed)
		}
	})
	figures := func(p page) []string {
		return slices.Sorted(slices.Values(regexp.MustCompile(`\d+([.,]\d+)*`).FindAllString(p.prose, -1)))
	}
	require.Equal(t, figures(english), figures(chinese))
}
