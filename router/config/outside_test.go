package config

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestABadWindowStepIsNamedByItsLine(t *testing.T) {
	for step, want := range map[string]string{
		"{paste: x, keys: enter}": "a step does one thing",
		"{focus: false}":          "a step does one thing",
		"{find: {exact: true}}":   "would match any window",
		"{wait: soon}":            "not a length of time",
		"{paste: '{{POINTR}}'}":   "POINTER",
	} {
		err := DecodeYAML("c.yaml", []byte("adapters:\n  app:\n    steps:\n      - "+step), new(Config))
		require.ErrorContains(t, err, "c.yaml:4")
		require.ErrorContains(t, err, want)
	}
}
