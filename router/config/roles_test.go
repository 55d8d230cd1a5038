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
