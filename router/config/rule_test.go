package config_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router/config"
)

func TestRuleShortForms(t *testing.T) {
	var rule config.Rule
	require.NoError(t, config.DecodeYAML("rule.yaml", []byte(`{if: {has_keyword: 2024, or_kind: [fix]}, then: {adapter: a, fallback: [b, c/org/m, {adapter: d}]}}`), &rule))
	require.Equal(t, []config.Clause{{Key: "has_keyword", Values: []string{"2024"}}, {Key: "kind", Or: true, Values: []string{"fix"}}}, rule.If.Clauses())
	require.Equal(t, []config.Fallback{{Adapter: "b"}, {Adapter: "c", Model: "org/m"}, {Adapter: "d"}}, rule.Target().Fallback)
}

func TestRulesThatCannotWorkAreRefused(t *testing.T) {
	for rule, want := range map[string]string{
		`{then: {adapter: a}}`:                                 "no condition",
		`{if: {has_tag: x}}`:                                   "names no adapter",
		`{if: {has_tag: x}, else: {then: {adapter: a}}}`:       "else stands alone",
		`{if: {has_tag: []}, then: {adapter: a}}`:              "has_tag is empty",
		`{if: {or_has_keyword: " "}, then: {adapter: a}}`:      "or_has_keyword has an empty value",
		`{if: {complexity: easy}, then: {adapter: a}}`:         "low, medium, high",
		`{if: {touch_paths: "a["}, then: {adapter: a}}`:        "broken pattern",
		`{if: {file_estimate: many}, then: {adapter: a}}`:      "write a comparison",
		`{else: {then: {adapter: a, budget_usd: -1}}}`:         "above 0",
		`{else: {then: {model: m}}}`:                           "needs an adapter",
		`{else: {then: {adapter: a, fallback: [{model: m}]}}}`: "fallback names no adapter",
	} {
		require.ErrorContains(t, config.DecodeYAML("config.yaml", []byte("rules: ["+rule+"]"), &config.Config{}), want, rule)
	}
}

func TestFileRange(t *testing.T) {
	for text, want := range map[string][2]int{"> 100 files": {101, math.MaxInt}, "≥ 5 个文件": {5, math.MaxInt}, "<3": {0, 2}, "<= 3": {0, 3}, "1 file": {1, 1}} {
		least, most, ok := config.FileRange(text)
		require.True(t, ok, text)
		require.Equal(t, want, [2]int{least, most}, text)
	}
}
