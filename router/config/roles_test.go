package config

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAMisspeltJudgeOrConductorIsRefused(t *testing.T) {
	for _, role := range []string{"judge", "conductor"} {
		check := func(name string) error {
			return mustLoad(t, Files{User: saved(t, "plans: {"+role+": "+name+"}")}).CheckAdapters([]string{"stock"})
		}
		require.NoError(t, check("stock"))
		require.ErrorContains(t, check("stok"), "plans."+role)
	}
}

func TestAClassifierNeedsAServerInSomeFile(t *testing.T) {
	model, server := saved(t, "classifier: {model: tiny}"), saved(t, "classifier: {base_url: 'http://127.0.0.1:9'}")
	require.Len(t, mustLoad(t, Files{User: model}).Notices, 1)
	require.Empty(t, mustLoad(t, Files{User: server, Local: model}).Notices)
	require.Empty(t, mustLoad(t, Files{User: server, Repo: model, Local: saved(t, "classifier: {base_url: ''}")}).Notices)
}
