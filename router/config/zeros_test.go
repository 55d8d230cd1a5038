package config

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAValueThatWouldReadAsUnsetIsRefused(t *testing.T) {
	for _, c := range []struct{ setting, refused, taken string }{
		{"rules: [{else: {then: {budget_usd: %s}}}]", "0", "0.001"},
		{"rules: [{else: {then: {budget_cny: %s}}}]", "0.0", "1"},
		{"rules: [{else: {then: {max_turns: %s}}}]", "0", "1"},
		{"rules: [{else: {then: {timeout_sec: %s}}}]", "0", "1"},
		{"adapters: {a: {concurrency: %s}}", "0", "1"},
		{"adapters: {a: {timeout_sec: %s}}", "0", "1"},
		{"classifier: {timeout_sec: %s}", "0", "0.5"},
		{"cny_per_usd: %s", "0", "7.1"},
		{"checks: [{run: make, paths: %s}]", "[]", "[src]"},
		{"prices: {m: {input: 0, output: 0, peak: {weekdays: %s, hours_utc: [1], off_peak_factor: 0}}}", "[]", "[0, 6]"},
		{"prices: {m: {input: 0, output: 0, peak: {weekdays: %s, hours_utc: [1], off_peak_factor: 0}}}", "[7]", "[0]"},
		{"prices: {m: {input: 0, output: 0, peak: {weekdays: [1], hours_utc: %s, off_peak_factor: 0}}}", "[24]", "[23]"},
	} {
		_, err := Read(saved(t, fmt.Sprintf(c.setting, c.refused)))
		require.Error(t, err, c.setting)
		_, err = Read(saved(t, fmt.Sprintf(c.setting, c.taken)))
		require.NoError(t, err, c.setting)
	}
}

func TestAnEmptyAllowListSurvivesMergingAndSaving(t *testing.T) {
	user := saved(t, "adapters: {a: {network: {allow: []}}, b: {network: {}}}")
	require.NoError(t, Set(user, map[string]any{"adapters.a.bin": "x", "adapters.b.bin": "x"}))
	adapters := mustLoad(t, Files{User: user, Repo: saved(t, "adapters: {a: {network: {}}, b: {network: {}}}")}).Adapters
	require.Equal(t, []string{}, adapters["a"].Network.Allow)
	require.Nil(t, adapters["b"].Network.Allow)
}
