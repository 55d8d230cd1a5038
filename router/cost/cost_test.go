package cost

import (
	"encoding/json"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var mondayPeak = time.Date(2026, 12, 7, 2, 30, 0, 0, time.UTC)

func TestParseMoney(t *testing.T) {
	for text, want := range map[string]Money{
		"5cny": {5, CNY}, "2usd": {2, USD}, "¥5": {5, CNY}, "$2": {2, USD}, "5元": {5, CNY},
		" 0.5 USD ": {0.5, USD}, "￥５": {5, CNY}, "RMB 30": {30, CNY}, "$.25": {0.25, USD},
	} {
		got, err := ParseMoney(text)
		require.NoError(t, err, text)
		require.Equal(t, want, got, text)
	}
	for _, text := range []string{"", "5", "usd", "0usd", "-1usd", "$-1", "1,5usd", "5eur", "$5cny", "1e9usd", "0x1p4usd", "NaNusd", "1.2.3usd"} {
		_, err := ParseMoney(text)
		require.ErrorContains(t, err, "5cny or 2usd", text)
	}
}

func FuzzParseMoney(f *testing.F) {
	f.Add("5cny")
	f.Add("￥0.5")
	f.Fuzz(func(t *testing.T, text string) {
		if money, err := ParseMoney(text); err == nil {
			require.True(t, money.Amount > 0 && !math.IsInf(money.Amount, 0))
			again, err := ParseMoney(money.String())
			require.NoError(t, err)
			require.Equal(t, money.Currency, again.Currency)
		}
	})
}

func TestPriceFindsEverySpelling(t *testing.T) {
	table := Table{Overrides: map[string]Price{"claude-sonnet-4.6": {Input: 77}, "ollama/Qwen3:8b": {Input: 5}}}
	for _, model := range []string{
		"claude-sonnet-4-6", "Claude-Sonnet-4.6", "claude-sonnet-4-6-20260217", "claude-sonnet-4-6[1m]",
		"openrouter/anthropic/claude-sonnet-4.6", "us.anthropic.claude-sonnet-4-6-20260217-v1:0", "claude-sonnet-4-6@20260217",
	} {
		price, ok := table.Price(model)
		require.True(t, ok, model)
		require.Equal(t, 77.0, price.Input, model)
	}
	for _, model := range []string{"sonnet", "opus[1m]", "gpt-5.4-2026-03-05", "deepseek/deepseek-v4-flash", "glm-5.3", "kimi-k3", "qwen3-coder-plus", "models/gemini-2.5-pro", "ollama/qwen3:8b"} {
		_, ok := table.Price(model)
		require.True(t, ok, model)
	}
	for _, model := range []string{"", "gpt-5.99", "claude-sonnet-4-9", "gpt-5-turbo", "mine"} {
		_, ok := table.Price(model)
		require.False(t, ok, model)
	}
}

func TestBuiltInListIsSound(t *testing.T) {
	for alias, model := range builtIn().aliases {
		require.Contains(t, builtIn().prices, model, alias)
	}
	for model, price := range builtIn().prices {
		require.True(t, price.Input > 0 && price.Output >= price.Input, model)
		require.True(t, price.CachedInput == nil || *price.CachedInput < price.Input, model)
	}
	_, err := time.Parse(time.DateOnly, Table{}.Date())
	require.NoError(t, err)
}

func TestBillPricesCachedTokensAsSuch(t *testing.T) {
	usage := Usage{USD: new(99.0), Tokens: map[string]Tokens{"claude-sonnet-4-6": {Input: 1_000_000, CacheRead: 700_000, CacheWrite: 200_000, Output: 100_000}}}
	bill := Table{CNYPerUSD: 7}.Bill(usage, mondayPeak)
	require.InDelta(t, 0.3+0.21+0.75+1.5, *bill.USD, 1e-9)
	require.EqualValues(t, 1_000_000, *bill.TokensIn)
	require.EqualValues(t, 700_000, *bill.TokensCached)
	require.Equal(t, "$2.76 (¥19.32)", bill.String())
}

func TestBillHalvesOffPeak(t *testing.T) {
	usage := Usage{Tokens: map[string]Tokens{"deepseek-v4-flash": {Output: 1_000_000}}}
	beijing := time.FixedZone("CST", 8*3600)
	for at, want := range map[time.Time]float64{
		mondayPeak.In(beijing): 1.2, mondayPeak.Add(90 * time.Minute): 0.6, mondayPeak.AddDate(0, 0, -1): 0.6,
	} {
		require.InDelta(t, want, *Table{}.Bill(usage, at).USD, 1e-9, at)
	}
}

func TestBillKeepsUnknownUnknown(t *testing.T) {
	table := Table{CNYPerUSD: 8, Overrides: map[string]Price{"yuan": {Input: 16, Currency: CNY}, "free": {}}}
	million := Tokens{Input: 1_000_000, CacheRead: 500_000}
	bill := func(usage Usage) string { return table.Bill(usage, mondayPeak).String() }
	require.Equal(t, "unknown", bill(Usage{Tokens: map[string]Tokens{"mine": million}}))
	require.Equal(t, "$0.00 (¥0.00)", bill(Usage{Tokens: map[string]Tokens{"free": million}}))
	require.Equal(t, "at least $2.00 (¥16.00)", bill(Usage{Tokens: map[string]Tokens{"mine": million, "yuan": million}}))
	require.Equal(t, "$0.50 (¥4.00)", bill(Usage{CNY: new(4.0)}))
	require.Equal(t, "$0.00012 (¥0.00098)", bill(Usage{USD: new(0.000123)}))

	data, err := json.Marshal(table.Bill(Usage{Turns: 3}, mondayPeak))
	require.NoError(t, err)
	require.Contains(t, string(data), `"cny":null,"usd":null,"tokens_in":null`)
}

func TestPlus(t *testing.T) {
	known, unknown := Table{}.Bill(Usage{USD: new(1.0)}, mondayPeak), Table{}.Bill(Usage{}, mondayPeak)
	require.Equal(t, "$2.00 (¥13.60)", Cost{}.Plus(known).Plus(known).String())
	require.Nil(t, unknown.Plus(unknown).USD)
	for _, total := range []Cost{known.Plus(unknown), unknown.Plus(known), known.Plus(Cost{}), Cost{}.Plus(Cost{}).Plus(known)} {
		require.Equal(t, "at least $1.00 (¥6.80)", total.String())
		require.Nil(t, total.TokensIn)
	}
}
