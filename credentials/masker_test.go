package credentials

import (
	"encoding/base64"
	"io"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestKnownSecretsAreMaskedInEachForm(t *testing.T) {
	const secret = `p@ss"密码/word&1`
	var masker Masker
	masker.Add(secret + "\n")
	masker.Add("ollama")
	for _, form := range []string{secret, strings.Trim(strconv.Quote(secret), `"`), url.QueryEscape(secret), base64.StdEncoding.EncodeToString([]byte(secret))} {
		require.Equal(t, "用 [redacted] with ollama", masker.Mask("用 "+form+" with ollama"))
	}
	masker.Add("word&1-and-more")
	require.Equal(t, Masked, masker.Mask(secret+"-and-more"), "overlapping secrets leave no part")
}

func TestTokenShapes(t *testing.T) {
	var masker Masker
	random := strings.Repeat("aB3x", 16)
	for _, prefix := range []string{"sk-", "sk-ant-api03-", "sk_live_", "ghp_", "github_pat_", "glpat-", "xoxb-", "AKIA", "AIza", "LTAI", "npm_", "hf_", "eyJ" + random + "."} {
		require.Equal(t, `密钥是[redacted]。"a\n[redacted]"`, masker.Mask("密钥是"+prefix+random+`。"a\n`+prefix+random+`"`), prefix)
	}
	for text, want := range map[string]string{
		"Authorization: Bearer " + random + "\n":                                       "Authorization: Bearer [redacted]\n",
		"postgres://app:hunter2@db:5432/x":                                             "postgres://app:[redacted]@db:5432/x",
		"-----BEGIN RSA PRIVATE KEY-----\n" + random + "\n+" + random + "\n-----END x": "-----BEGIN RSA PRIVATE KEY-----[redacted]-----END x",
	} {
		require.Equal(t, want, masker.Mask(text))
	}
	for _, text := range []string{
		"task-" + random, "sk-folding-cube-animation-delay", "http://localhost:8080/@scope", "ssh://git@example.com:22", "Bearer authentication-scheme",
		"ASIAPacificRegionSettingsPanel", "commit 3f786850e387550fdab836ed7e6dc881de23001b", "npm_config_cache", "https://", "sk-", "",
	} {
		require.Equal(t, text, masker.Mask(text))
	}
}

func TestNoKnownSecretSurvivesMasking(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secrets := rapid.SliceOfN(rapid.StringMatching(`[xy"]{7,10}`), 1, 3).Draw(t, "secrets")
		pieces := rapid.SliceOf(rapid.OneOf(rapid.SampledFrom(secrets), rapid.SampledFrom([]string{"x", "y", " ", "sk-", "://", ":", "@", "密"}))).Draw(t, "pieces")
		var masker Masker
		var adders sync.WaitGroup
		for _, secret := range secrets {
			adders.Go(func() { masker.Add(secret); masker.Mask(secret) })
		}
		adders.Wait()
		masked := masker.Mask(strings.Join(pieces, ""))
		for _, secret := range secrets {
			require.NotContains(t, masked, secret)
		}
	})
}

func TestHoldsFindsASecretAcrossChunks(t *testing.T) {
	const secret = "0123456789abcdef"
	var masker Masker
	masker.Add(secret)
	holds := func(r io.Reader) bool {
		found, err := masker.Holds(r)
		require.NoError(t, err)
		return found
	}
	for before := 256<<10 - 20; before < 256<<10+40; before++ {
		require.True(t, holds(iotest.HalfReader(strings.NewReader(strings.Repeat(".", before)+secret))), before)
	}
	require.False(t, holds(strings.NewReader(secret[1:]+" ghp_"+strings.Repeat("aB3x", 9))))
	_, err := masker.Holds(iotest.ErrReader(io.ErrUnexpectedEOF))
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)

	line := strings.Repeat("Zm9v", 16)
	masker.Add("first line\n" + line + "\nlast line")
	require.True(t, holds(strings.NewReader("+first line\n+"+line+"\n+last line\n")), "a key of several lines, in a diff")
}

func BenchmarkMask(b *testing.B) {
	var masker Masker
	masker.Add("0123456789abcdef")
	text := strings.Repeat("ok  \tshop/orders 0.4s: A task with high risk got http://localhost:3000/api, 测试通过\n", 1<<20)
	b.SetBytes(int64(len(text)))
	var search, mask time.Duration
	for b.Loop() {
		began := time.Now()
		require.False(b, strings.Contains(text, "secret"))
		search += time.Since(began)
		began = time.Now()
		require.Len(b, masker.Mask(text), len(text))
		mask += time.Since(began)
	}
	b.ReportMetric(float64(mask)/float64(search), "x-one-search")
}

func FuzzMask(f *testing.F) {
	f.Add("a-long-secret", "Bearer sk-…cret ", "://u:p@h BEGIN PRIVATE KEY-----")
	f.Fuzz(func(t *testing.T, typed, before, after string) {
		secret, err := ReadSecret(strings.NewReader(typed))
		// The mark that replaces a secret may itself spell part of one.
		if err != nil || len(secret) < shortestSecret || strings.ContainsAny(secret, "[]") || strings.Contains(Masked, secret) {
			return
		}
		var masker Masker
		masker.Add(secret)
		require.NotContains(t, masker.Mask(before+secret+after), secret)
	})
}
