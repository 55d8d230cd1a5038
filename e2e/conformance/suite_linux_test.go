package conformance

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/model"
	"troika/e2e/rig"
	"troika/router/task"
)

var update = flag.Bool("update", false, "rewrite the table in docs/harnesses.md")

func TestMain(m *testing.M) {
	var sets []string
	for _, r := range rows {
		sets = append(sets, r.pin)
	}
	rig.Main(m, sets...)
}

func TestConformance(t *testing.T) {
	var due int
	var passed sync.Map
	for _, r := range rows {
		for _, story := range stories {
			if !r.plays(story.name) {
				continue
			}
			due++
			t.Run(strings.TrimSuffix(r.adapter, "-native")+"/"+story.name, func(t *testing.T) {
				t.Parallel()
				t.Cleanup(func() { passed.Store(t.Name(), !t.Failed()) })
				story.play(newStage(t, r))
			})
		}
	}
	t.Cleanup(func() {
		for _, ok := range passed.Range {
			if ok == true {
				due--
			}
		}
		// A run that failed, or that -run narrowed, has no table to give.
		if due == 0 {
			checkTable(t)
		}
	})
}

func (r row) plays(story string) bool {
	return r.cannot[story] == "" && (r.only == nil || slices.Contains(r.only, story))
}

// table says what has just passed, and why the rest was not played.
func table() string {
	var text, footnotes strings.Builder
	var reasons []string
	mark := func(word, reason string) string {
		if reason == "" {
			return word
		}
		if !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
			fmt.Fprintf(&footnotes, "%d. %s\n", len(reasons), reason)
		}
		return fmt.Sprintf("%s (%d)", word, slices.Index(reasons, reason)+1)
	}
	text.WriteString("| Story |")
	for _, r := range rows {
		if r.standIn != nil {
			r.title = mark(r.title, "A stand-in held to the vendor's protocol source. The real program has never been run.")
		}
		text.WriteString(" " + r.title + " |")
	}
	text.WriteString("\n|---|" + strings.Repeat("---|", len(rows)) + "\n")
	for _, story := range stories {
		text.WriteString("| " + story.title + " |")
		for _, r := range rows {
			cell := "not run"
			if r.plays(story.name) {
				cell = mark("yes", r.notes[story.name])
			} else if reason := r.cannot[story.name]; reason != "" {
				cell = mark("no", reason)
			}
			text.WriteString(" " + cell + " |")
		}
		text.WriteString("\n")
	}
	return strings.TrimSpace(text.String()+"\n"+footnotes.String()) + "\n"
}

func checkTable(t *testing.T) {
	const page, begin, end = "../../docs/harnesses.md", "<!-- conformance: begin -->\n", "<!-- conformance: end -->"
	content, err := os.ReadFile(page)
	require.NoError(t, err)
	before, rest, _ := strings.Cut(string(content), begin)
	written, after, found := strings.Cut(rest, end)
	require.True(t, found, "%s has lost its markers", page)
	if *update {
		require.NoError(t, os.WriteFile(page, []byte(before+begin+table()+end+after), 0o644))
		return
	}
	require.Equal(t, table(), written, "the table has drifted: run this test with -update")
}

const key = "scripted-key-1234"

// stage is a user's machine with one harness, in front of the scripted model.
type stage struct {
	*rig.World
	row   row
	t     testing.TB
	model *model.Server
}

func newStage(t testing.TB, r row) *stage {
	s := &stage{World: rig.NewWorld(t), row: r, t: t, model: model.Start(t)}
	s.Env = s.Env.With("MODEL_KEY=" + key)
	if r.standIn != nil {
		r.standIn(s)
	}
	s.configure("")
	return s
}

// entry is the row's entry under adapters.
func (r row) entry(server *model.Server) string {
	return fmt.Sprintf("  %s: {base_url: %q, api_key: \"{{CRED.key}}\", %s}\n", r.adapter, server.URL, r.settings)
}

// configure writes the row's config, with more lines after its adapter.
func (s *stage) configure(more string) {
	s.Config(fmt.Sprintf("credentials: {key: {from_env: MODEL_KEY}}\nadapters:\n%s%s\n", s.row.entry(s.model), more))
}

// send starts a task that follows steps, and returns its id at once.
func (s *stage) send(steps []model.Step, flags ...string) string {
	s.t.Helper()
	s.model.On("", steps...)
	if s.row.standIn != nil { // an untested route is never picked unasked
		flags = append(flags, "--adapter", s.row.adapter)
	}
	sent, code := s.Task(append([]string{"run", "Carry out the sample task", "--detach"}, flags...)...)
	require.Zero(s.t, code, sent.Error)
	return string(sent.ID)
}

// finish approves whatever the task asks until it rests, in state.
func (s *stage) finish(id string, state task.State) task.Task {
	s.t.Helper()
	for {
		if waited, _ := s.Task("wait", id); waited.State != task.Waiting {
			return s.Expect(state, "show", id)
		}
		s.must("approve", id)
	}
}

// until approves whatever the task asks until the condition holds.
func (s *stage) until(id, what string, condition func() bool) {
	s.t.Helper()
	s.Until(what, func() bool {
		if condition() {
			return true
		}
		shown, _ := s.Task("show", id)
		require.True(s.t, shown.State.Live(), "the task is %s before %s: %s", shown.State, what, shown.Error)
		if shown.State == task.Waiting {
			s.must("approve", id)
		}
		return false
	})
}

// must runs a command that has to succeed, and returns its output.
func (s *stage) must(args ...string) string {
	s.t.Helper()
	output := s.Troika(args...)
	require.Zero(s.t, output.Code, output.String())
	return output.Stdout
}

// changed requires that the task's saved work has each of the texts.
func (s *stage) changed(id string, texts ...string) {
	s.t.Helper()
	patch := s.must("diff", id)
	for _, text := range texts {
		require.Contains(s.t, patch, text)
	}
}
