package route_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router/route"
)

func TestARuleForAnUnknownLanguageIsRefused(t *testing.T) {
	check := func(condition string) error {
		return route.CheckLanguages(ruled(t, "rules: [{else: {then: {}}}, {if: {"+condition+"}, then: {adapter: careful}}]", "").Config.Rules)
	}
	require.NoError(t, check("language: [Go, golang, ts, C++, 'C#', Swift, shell, c]"))
	require.ErrorContains(t, check("or_language: [go, dart]"), `rule 2 names the unknown language "dart"`)
}
