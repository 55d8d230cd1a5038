package cost

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPriceGivenForAnAliasHoldsForItsModel(t *testing.T) {
	model := builtIn().aliases["opus"]
	table := Table{Overrides: map[string]Price{"opus": {Input: 123}}}
	price, _ := table.Price(model + "-20270101")
	require.Equal(t, Price{Input: 123}, price)

	table.Overrides[model] = Price{Input: 456}
	price, _ = table.Price(model)
	require.Equal(t, Price{Input: 456}, price, "the model's own name comes first")
}
