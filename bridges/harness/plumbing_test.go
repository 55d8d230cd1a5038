package harness

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"troika/router/cost"
	"troika/router/run"
)

func TestClassify(t *testing.T) {
	for _, c := range []struct {
		status int
		text   string
		want   run.Cause
	}{
		{401, "", run.Login},
		{403, "Forbidden", run.Login},
		{403, "You've reached your usage limit for this billing cycle", run.Quota},
		{400, "Your credit balance is too low", run.Quota},
		{0, "API Error: 402 Insufficient Balance", run.Quota},
		{0, "余额不足或无可用资源包，请充值。", run.Quota},
		{0, "exceeded retry limit, last status: 429", run.Quota},
		{0, "Not logged in · Please run /login", run.Login},
		{529, "", run.Transient},
		{0, "connect ECONNREFUSED 127.0.0.1:9", run.Transient},
		{400, "prompt is too long", ""},
		{0, "main.go:401: undefined: x", ""},
	} {
		var got run.Cause
		if failure := Classify(c.status, c.text); failure != nil {
			got = failure.Cause
		}
		require.Equal(t, c.want, got, "%d %s", c.status, c.text)
	}
}

func TestFailureIsOneSentenceWithTheNextStep(t *testing.T) {
	err := Failed("Codex", 401, `{"error": {"code": "invalid_api_key", "message": "Bad key"}}`)
	require.EqualError(t, Advise(err, run.Profile{Title: "Codex", Login: "codex login"}, run.Request{}),
		"Codex is not logged in, or its key was refused (Bad key): run `codex login`")
	require.ErrorContains(t, Advise(err, run.Profile{Title: "Codex", Login: "codex login", Billing: cost.Metered}, run.Request{}), "check the key in its own settings",
		"logging in does not mend a switched endpoint's key")
	require.ErrorContains(t, Advise(err, run.Profile{Name: "mine", Title: "mine"}, run.Request{}), "adapters.mine.state", "a YAML adapter may have no api_key")
}

func TestResetTime(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	for text, want := range map[string]time.Duration{
		"usage limit reached|1800003600":         time.Hour,
		`{"resets_at": 1800000060}`:              time.Minute,
		"It resets at 2027-01-15T18:00:00+08:00": 2 * time.Hour,
		"Try again in 2 days 3 hours 5 minutes.": 51*time.Hour + 5*time.Minute,
		"Please retry in 1m30.5s":                90500 * time.Millisecond,
		"try again in 20ms":                      20 * time.Millisecond,
	} {
		require.Equal(t, want, resetTime(text, now).Sub(now), text)
	}
	require.Zero(t, resetTime("try again later", now))
}

func TestRetriesAllowedByCause(t *testing.T) {
	allowed := func(status int, text string, delay time.Duration) (count int) {
		var retries Retries
		for !retries.GiveUp(Classify(status, text), delay) {
			count++
		}
		return count
	}
	require.Equal(t, 1, allowed(401, "", time.Second))
	require.Equal(t, 0, allowed(429, "insufficient_quota", 0))
	require.Equal(t, 0, allowed(429, "", time.Hour))
	require.Equal(t, 3, allowed(429, "", time.Second))
	require.Equal(t, 4, allowed(500, "", time.Second))
}

func TestVendor(t *testing.T) {
	for _, c := range []struct{ address, model, want string }{
		{"", "glm-5.3", "own"},
		{"https://open.bigmodel.cn/api/anthropic", "sonnet", "zhipu"},
		{"https://API.DeepSeek.com/anthropic", "", "deepseek"},
		{"https://not-anthropic.com", "claude-opus-5", "not-anthropic.com"},
		{"http://127.0.0.1:15721", "GLM-5.3", "zhipu"},
		{"http://[::1]:9000", "sonnet", "own"},
		{"http://localhost:11434/v1", "deepseek-r1", Local},
	} {
		require.Equal(t, c.want, Vendor(c.address, c.model, "own"), c.address)
	}
}

func TestCompareVersions(t *testing.T) {
	require.Zero(t, CompareVersions("2.1.400", "2.1"))
	require.Positive(t, CompareVersions("2.10.0", "2.9"))
	require.Negative(t, CompareVersions("0.1.0-rc.8", "0.1.1"))
}

func TestLinesAreBounded(t *testing.T) {
	var lines []string
	for line := range Lines(strings.NewReader("a\r\n"+strings.Repeat("b", 200_000)+"\n\nc"), 4) {
		lines = append(lines, string(line))
	}
	require.Equal(t, []string{"a", "bbbb", "", "c"}, lines)
}

func TestCutsKeepWholeCharacters(t *testing.T) {
	require.Equal(t, "你…", Head("你好吗", 4))
	require.Equal(t, "…吗", Tail("你好吗", 4))
}

func TestPatchApplies(t *testing.T) {
	file := rapid.Map(rapid.SliceOf(rapid.SampledFrom([]string{"a\n", "b\n", "c\n"})), func(lines []string) string { return strings.Join(lines, "") })
	rapid.Check(t, func(t *rapid.T) {
		before := file.Draw(t, "before")
		after := file.Filter(func(text string) bool { return text != before }).Draw(t, "after")
		files, _, err := gitdiff.Parse(strings.NewReader(Patch("f", before, after)))
		require.NoError(t, err)
		var applied strings.Builder
		require.NoError(t, gitdiff.Apply(&applied, strings.NewReader(before), files[0]))
		require.Equal(t, after, applied.String())
	})
}

func TestTreeFileStaysInTheTree(t *testing.T) {
	tree, secret := t.TempDir(), filepath.Join(t.TempDir(), "secret")
	require.NoError(t, os.WriteFile(secret, []byte("secret"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(tree, "own"), []byte("own"), 0o600))
	require.NoError(t, os.Symlink(secret, filepath.Join(tree, "link")))
	require.Equal(t, "own", TreeFile(tree, filepath.Join(tree, "own")))
	require.Empty(t, TreeFile(tree, secret))
	require.Empty(t, TreeFile(tree, "link"))
}
