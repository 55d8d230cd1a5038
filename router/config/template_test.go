package config

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func FuzzExpand(f *testing.F) {
	f.Add("--model={{ MODEL }} {{.Dir}}", "{{CRED.key}}")
	f.Add("{{{MODEL|truncate 2}}}{{CRED.none}}", "修复测试")
	f.Fuzz(func(t *testing.T, template, value string) {
		expand := func(template string) (string, error) {
			return new(Config).Expand(t.Context(), template, map[string]string{"MODEL": value}, nil, func(string) { t.Error("a secret was read") })
		}
		alone, err := expand("{{MODEL}}")
		require.NoError(t, err)
		require.Equal(t, value, alone, "what is filled in is never expanded again")
		text, err := expand(template)
		if !strings.Contains(template, "{{") {
			require.Equal(t, template, text)
		}
		if err == nil && utf8.ValidString(template) && utf8.ValidString(value) {
			require.True(t, utf8.ValidString(text))
		}
	})
}
