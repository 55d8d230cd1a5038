package conformance

import (
	"encoding/json"
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/model"
	"troika/e2e/rig"
	"troika/router/plan"
	"troika/router/task"
)

var requestsDir = flag.String("requests", "", "a folder in which BenchmarkCommonPrefix saves the requests that it compares")

func writePlan(t testing.TB, w *rig.World, written plan.Plan) string {
	text, err := json.Marshal(written)
	require.NoError(t, err)
	file := filepath.Join(w.Root, "plan.yaml")
	w.Write(file, string(text))
	return file
}

func TestPlanAcrossThreeHarnessesLandsAsOneChange(t *testing.T) {
	t.Parallel()
	s := newStage(t, rows[0])
	s.model.On("Add the store", model.Run("echo store > store.txt"), model.Say("The store is in store.txt."))
	s.model.On("Add the login", model.Run("echo login > login.txt"), model.Say("Login is in."))
	s.model.On("Join them", model.Run("cat store.txt login.txt > joined.txt"), model.Say("Joined."))
	s.configure(row{adapter: "codex-native"}.entry(s.model) + row{adapter: "kimi-native"}.entry(s.model))
	before := s.Git("rev-parse", "HEAD")

	sent, code := s.Task("plan", "run", "--detach", writePlan(t, s.World, plan.Plan{Context: "We are adding tokens.", Leaves: []plan.Leaf{
		{ID: "store", Adapter: "claude-native", Prompt: "Add the store"},
		{ID: "login", Adapter: "codex-native", Prompt: "Add the login"},
		{ID: "join", Adapter: "kimi-native", Prompt: "Join them", Needs: []string{"store", "login"}, Checks: []string{"grep -q login joined.txt"}},
	}}))
	require.Zero(t, code, sent.Error)
	s.Until("both siblings wait for a person", func() bool {
		shown, _ := s.Task("show")
		return !slices.ContainsFunc(shown.Leaves[:2], func(leaf task.Leaf) bool {
			errand, _ := s.Task("show", string(leaf.Task))
			return leaf.Task == "" || errand.State != task.Waiting
		})
	})
	done := s.finish(string(sent.ID), task.Review)
	require.Contains(t, s.model.Last().Prompts(), "- store: The store is in store.txt.")
	require.EqualValues(t, s.model.Tokens().Output, *done.Cost.TokensOut, "one bill covers the three")
	require.Contains(t, s.must("plan", "show"), "Cache hit rate")

	s.Expect(task.Landed, "land")
	require.Equal(t, before, s.Git("rev-parse", "HEAD~"))
	require.Equal(t, "joined.txt\nlogin.txt\nstore.txt", s.Git("show", "--format=", "--name-only"))
	require.Contains(t, s.Git("log", "-1"), "Troika-Adapter: claude-native, codex-native, kimi-native")
	require.Equal(t, "store\nlogin\n", s.Read("joined.txt"))
}

// BenchmarkCommonPrefix reports how much of a leaf's first model request is, from its start, the same as
// a sibling's: one that runs beside it, and one that ran before it. The context is 8 KB.
func BenchmarkCommonPrefix(b *testing.B) {
	context := strings.Repeat("Keep the public API as it is, and add a test for each change.\n", 130)
	for _, r := range rows {
		if r.standIn != nil {
			continue
		}
		b.Run(strings.TrimSuffix(r.adapter, "-native"), func(b *testing.B) {
			s := newStage(b, r)
			s.configure("plans: {concurrency: 2}")
			w, server := s.World, s.model
			// A harness's first run in a new home is unlike its later ones.
			w.Expect(task.Answered, "run", "Warm up")
			warm := len(server.Requests())
			w.Expect(task.Answered, "plan", "run", writePlan(b, w, plan.Plan{Context: context, Leaves: []plan.Leaf{
				{ID: "store", Prompt: "Add the token store."}, {ID: "login", Prompt: "Issue a token at login."}, {ID: "docs", Prompt: "Document tokens."},
			}}))
			var texts []string
			for i, request := range server.Requests()[warm:] {
				if texts = append(texts, asCached(b, request)); *requestsDir != "" {
					w.Write(filepath.Join(*requestsDir, fmt.Sprint(r.adapter, i, ".json")), request.Body)
				}
			}
			require.Len(b, texts, 3)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(len(texts[0]))/1000, "request-KB")
			b.ReportMetric(commonPercent(texts[1], texts[0]), "beside-%")
			b.ReportMetric(max(commonPercent(texts[2], texts[0]), commonPercent(texts[2], texts[1])), "after-%")
		})
	}
}

func commonPercent(text, other string) float64 {
	common := 0
	for common < min(len(text), len(other)) && text[common] == other[common] {
		common++
	}
	return 100 * float64(common) / float64(len(text))
}

// asCached lays a request out in the order that prompt caches match it: tools, system
// prompt, conversation. Messages' ids are left out, since no model reads them.
func asCached(t testing.TB, request model.Request) string {
	var fields map[string]json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(request.Body), &fields))
	var text []byte
	for _, name := range []string{"tools", "system", "instructions", "systemInstruction", "messages", "input", "contents"} {
		text = append(text, fields[name]...)
	}
	return regexp.MustCompile(`"id":"[a-z]+_[0-9a-f-]+",`).ReplaceAllString(string(text), "")
}
