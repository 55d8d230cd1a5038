package replay_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"troika/router/route/replay"
)

// arm has a price, and a chance of success on fixes and on documentation.
type arm struct{ usd, fix, docs float64 }

// world writes tasks that are half fixes and half documentation. With shared luck, the
// arms fail on the same hard tasks; without it, ok is each arm's rate.
func world(tasks int, sharedLuck bool, arms ...arm) string {
	random := rand.New(rand.NewPCG(7, 7))
	var file strings.Builder
	for i := range tasks {
		outcomes, luck := map[string]any{}, random.Float64()
		for j, a := range arms {
			var ok any = []float64{a.fix, a.docs}[i%2]
			if sharedLuck {
				ok = luck < ok.(float64)
			}
			outcomes[fmt.Sprint("harness/model", j)] = map[string]any{"ok": ok, "usd": a.usd}
		}
		_ = json.NewEncoder(&file).Encode(map[string]any{"repo": "r", "text": []string{"修复登录", "Document the API"}[i%2], "outcomes": outcomes})
	}
	return file.String()
}

func run(t *testing.T, file string, options replay.Options) replay.Report {
	report, err := replay.Run(t.Context(), strings.NewReader(file), options)
	require.NoError(t, err)
	return report
}

var usual = replay.Options{FalsePass: replay.DefaultFalsePass, Shuffles: 8}

func TestCascadeBeatsTheBestArmAtHalfItsCost(t *testing.T) {
	report := run(t, world(400, false, arm{1, 0.8, 0.8}, arm{0.1, 0.7, 0.7}, arm{3, 0.6, 0.6}), usual)
	require.Equal(t, "harness/model0", report.BestSingle.Arm)
	require.Greater(t, report.Success, report.BestSingle.Success)
	require.Less(t, report.USD, report.BestSingle.USD/2)
}

func TestCheapArmThatIsAlsoBest(t *testing.T) {
	for _, prefer := range []string{"cost", "balanced", "quality"} {
		options := usual
		options.Prefer = prefer
		report := run(t, world(400, true, arm{1, 0.6, 0.6}, arm{2, 0.7, 0.7}, arm{0.1, 0.9, 0.9}), options)
		require.Greater(t, report.Usage[2].First, 0.85, prefer)
		require.Greater(t, report.Success, report.BestSingle.Success-0.02, prefer)
	}
}

func TestSpecialistsByKind(t *testing.T) {
	options := usual
	options.MaxAttempts = 1
	report := run(t, world(400, false, arm{1, 0.65, 0.65}, arm{1, 0.9, 0.3}, arm{1, 0.3, 0.9}), options)
	require.Greater(t, report.Success, 0.8)
	require.InDelta(t, 1, report.Attempts, 1e-9)
}

func TestPreferSetsTheTrade(t *testing.T) {
	file := world(300, true, arm{0.02, 0.4, 0.4}, arm{0.2, 0.65, 0.65}, arm{1.5, 0.9, 0.9})
	var success, usd []float64
	for _, prefer := range []string{"cost", "balanced", "quality"} {
		options := usual
		options.Prefer = prefer
		report := run(t, file, options)
		success, usd = append(success, report.Success), append(usd, report.USD)
	}
	require.IsIncreasing(t, success)
	require.IsIncreasing(t, usd)
}

func TestFewTasks(t *testing.T) {
	options := usual
	options.Shuffles = 50
	report := run(t, world(20, false, arm{1, 0.8, 0.8}, arm{0.1, 0.7, 0.7}, arm{0.5, 0.3, 0.3}), options)
	require.Greater(t, report.Success, report.BestSingle.Success)
	require.Less(t, report.USD, 0.7)
}

func TestScaleOfPricesChangesNothing(t *testing.T) {
	plain := run(t, world(100, false, arm{1, 0.8, 0.8}, arm{0.125, 0.6, 0.6}), usual)
	for _, scale := range []float64{1.0 / 4096, 4096} {
		scaled := run(t, world(100, false, arm{scale, 0.8, 0.8}, arm{scale / 8, 0.6, 0.6}), usual)
		require.Equal(t, plain.Success, scaled.Success)
		require.InEpsilon(t, plain.USD*scale, scaled.USD, 1e-9)
	}
	require.Greater(t, run(t, world(100, false, arm{0, 0.2, 0.2}, arm{0, 0.9, 0.9}), usual).Success, 0.85)
}

func TestProtocol(t *testing.T) {
	wrong := world(1, false, arm{1, 0, 0}, arm{1, 0, 0}, arm{1, 0, 0}, arm{1, 0, 0})
	caught := run(t, wrong, replay.Options{})
	require.Equal(t, []float64{0, 3, 3}, []float64{caught.Success, caught.USD, caught.Attempts})
	missed := run(t, wrong, replay.Options{FalsePass: 1})
	require.Equal(t, []float64{0, 1, 1}, []float64{missed.Success, missed.USD, missed.Attempts})

	file, other := world(50, false, arm{1, 0.5, 0.5}, arm{1, 0.6, 0.6}), usual
	other.Seed = 1
	require.Equal(t, run(t, file, usual), run(t, file, usual))
	require.NotEqual(t, run(t, file, usual), run(t, file, other))
}

func TestArmsAreDroppedBeforeRows(t *testing.T) {
	var file strings.Builder
	for i := range 10 {
		// a lacks one price in ten and stays. b lacks two, and goes without taking its rows.
		priced := func(gap bool) string { return map[bool]string{false: `, "usd": 1`}[gap] }
		fmt.Fprintf(&file, `{"outcomes": {"h/a": {"ok": true%s}, "h/b": {"ok": true%s}, "h/cut": {"ok": true%s}, "h/d": {"ok": 0.5, "usd": 2}}}`+"\n",
			priced(i == 0), priced(i == 1 || i == 2), priced(i == 3))
	}
	report := run(t, file.String(), replay.Options{Without: []string{"cut"}})
	require.Equal(t, []int{9, 2}, []int{report.Tasks, report.Arms})
	require.Equal(t, replay.Single{Arm: "h/a", Success: 1, USD: 1}, report.BestSingle)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	file := world(10, false, arm{1, 0.5, 0.9}, arm{0.1, 0.9, 0.5})
	notepad, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(file)
	require.NoError(t, err)
	for _, saved := range []string{"\ufeff" + file, strings.ReplaceAll(file, "\n", "\r\n\r\n"), strings.TrimSpace(file), notepad} {
		require.Equal(t, run(t, file, usual), run(t, saved, usual))
	}
}

func TestBadInputIsNamed(t *testing.T) {
	good := world(1, false, arm{1, 1, 1})
	for file, want := range map[string]string{
		"\n":               "has no tasks",
		good + "{oops":     "line 2: invalid character",
		"1":                "line 1: it is not a JSON object",
		"[\n" + good + "]": "is a JSON array",
		`{"outcomes": {"a": {"ok": 1, "usd": 1e308}}}`: "too large",
		`{"text": "x"}`: "line 1: it has no outcomes",
		`{"tags": "x"}`: "tags cannot be a JSON string",
		`{"outcomes": {"a": {"ok": 85, "usd": 1}}}`: "ok is 85, and must be",
		`{"outcomes": {"a": {"ok": 1, "usd": -1}}}`: "usd of a is below zero",
		`{"outcomes": {"a": {"ok": 1}, "b": null}}`: "no arm is left",
	} {
		_, err := replay.Run(t.Context(), strings.NewReader(file), usual)
		require.ErrorContains(t, err, want)
	}
	for want, options := range map[string]replay.Options{
		"--false-pass": {FalsePass: 30}, "--shuffles": {Shuffles: -1}, "--prefer": {Prefer: "speed"}, "no arm is left": {Without: []string{"model"}},
	} {
		_, err := replay.Run(t.Context(), strings.NewReader(good), options)
		require.ErrorContains(t, err, want)
	}
	stopped, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := replay.Run(stopped, strings.NewReader(good), usual)
	require.ErrorIs(t, err, context.Canceled)
}

func FuzzRun(f *testing.F) {
	f.Add(world(3, false, arm{1, 0.5, 0.9}, arm{0, 0.9, 0}))
	f.Add(`{"tags": ["a|b"], "outcomes": {"/": {"ok": 0, "usd": 1e-320}, "a/": {"ok": 0, "usd": 0}, "": {"ok": 0, "usd": 1e12}}}`)
	f.Fuzz(func(t *testing.T, file string) {
		if report, err := replay.Run(t.Context(), strings.NewReader(file), replay.Options{Shuffles: 1}); err == nil {
			require.InDelta(t, 0.5, report.Success, 0.5)
			_, err := json.Marshal(report)
			require.NoError(t, err)
		}
	})
}
