package cost

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// Price is what a million tokens of one model cost.
type Price struct {
	Input float64 `json:"input" required:"true"`
	// CachedInput and CacheWrite are the price of Input when they are not given.
	CachedInput *float64 `json:"cached_input,omitempty"`
	CacheWrite  *float64 `json:"cache_write,omitempty"`
	Output      float64  `json:"output" required:"true"`
	// Currency is usd or cny. Empty means usd.
	Currency string `json:"currency,omitempty" enum:"usd,cny"`
	// Peak, when set, limits these prices to the peak hours.
	Peak *Peak `json:"peak,omitempty"`
}

// Peak is when a vendor charges in full.
type Peak struct {
	// Weekdays count from Sunday, 0, in UTC.
	Weekdays []int `json:"weekdays" required:"true"`
	HoursUTC []int `json:"hours_utc" required:"true"`
	// OffPeakFactor multiplies every price at all other times.
	OffPeakFactor float64 `json:"off_peak_factor" required:"true"`
}

// Of returns what the tokens cost when used at the given time.
func (p Price) Of(tokens Tokens, at time.Time) Money {
	fresh := max(tokens.Input-tokens.CacheRead-tokens.CacheWrite, 0)
	amount := float64(fresh)*p.Input + float64(tokens.Output)*p.Output +
		float64(tokens.CacheRead)**cmp.Or(p.CachedInput, &p.Input) +
		float64(tokens.CacheWrite)**cmp.Or(p.CacheWrite, &p.Input)
	if p.Peak != nil && !p.Peak.covers(at.UTC()) {
		amount *= p.Peak.OffPeakFactor
	}
	return Money{amount / 1e6, cmp.Or(p.Currency, USD)}
}

// Validate refuses a peak that would never come, and so leave every price discounted.
func (p *Peak) Validate() error {
	if len(p.Weekdays) == 0 || slices.Max(p.Weekdays) > 6 || len(p.HoursUTC) == 0 || slices.Max(p.HoursUTC) > 23 {
		return errors.New("list weekdays from 0 (Sunday) to 6, and hours_utc from 0 to 23")
	}
	return nil
}

func (p *Peak) covers(at time.Time) bool {
	return slices.Contains(p.Weekdays, int(at.Weekday())) && slices.Contains(p.HoursUTC, at.Hour())
}

// Table prices models. Its zero value is the built-in list.
type Table struct {
	// Overrides come before the built-in list.
	Overrides map[string]Price
	// CNYPerUSD replaces the built-in rate when it is above zero.
	CNYPerUSD float64
}

// Date returns the day on which the built-in prices were current.
func (Table) Date() string { return builtIn().date }

// Price returns the price of a model, which may be named by an alias, with a date,
// or with a provider's prefix. A new version never borrows an older one's price.
func (t Table) Price(model string) (Price, bool) {
	if price, ok := t.Overrides[model]; ok {
		return price, true
	}
	names := spellings(model)
	for _, name := range names {
		for given, price := range t.Overrides {
			if normal(given) == name {
				return price, true
			}
		}
	}
	// A price that is given for an alias is one for the model that it stands for.
	for _, given := range slices.Sorted(maps.Keys(t.Overrides)) {
		if meant, ok := builtIn().aliases[normal(given)]; ok && slices.Contains(names, meant) {
			return t.Overrides[given], true
		}
	}
	for _, name := range names {
		if price, ok := builtIn().prices[name]; ok {
			return price, true
		}
	}
	return Price{}, false
}

// USD converts an amount to dollars.
func (t Table) USD(money Money) float64 {
	if money.Currency == CNY {
		return money.Amount / t.rate()
	}
	return money.Amount
}

// CNY converts dollars to yuan.
func (t Table) CNY(usd float64) float64 { return usd * t.rate() }

func (t Table) rate() float64 {
	if t.CNYPerUSD > 0 {
		return t.CNYPerUSD
	}
	return builtIn().rate
}

// decorations are the parts of a model's id that leave its price alone, outermost first.
var decorations = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`\[\w+\]$`),     // a context size
		regexp.MustCompile(`^.*/`),         // a provider
		regexp.MustCompile(`^([a-z]+\.)+`), // a region and vendor, as clouds write them
		regexp.MustCompile(`-v\d+:\d+$`),   // a cloud's revision
		regexp.MustCompile(`[-@](\d{4}|\d{8}|\d{4}-\d\d-\d\d|latest)$`),
	}
})

// spellings lists the names to look a model up by, the most exact first.
func spellings(model string) []string {
	name := strings.ToLower(strings.TrimSpace(model))
	names := []string{normal(name)}
	for _, decoration := range decorations() {
		name = decoration.ReplaceAllString(name, "")
		names = append(names, normal(name))
	}
	if meant, ok := builtIn().aliases[normal(name)]; ok {
		names = append(names, meant)
	}
	return slices.Compact(names)
}

// normal folds the two ways to write a version, 4.5 and 4-5.
func normal(name string) string { return strings.ReplaceAll(strings.ToLower(name), ".", "-") }

//go:embed prices.json
var pricesJSON []byte

type priceList struct {
	date    string
	rate    float64
	aliases map[string]string
	prices  map[string]Price
}

var builtIn = sync.OnceValue(func() priceList {
	var file struct {
		Date      string            `json:"date"`
		CNYPerUSD float64           `json:"cny_per_usd"`
		Aliases   map[string]string `json:"aliases"`
		Lists     []struct {
			Peak   *Peak            `json:"peak"`
			Models map[string]Price `json:"models"`
		} `json:"lists"`
	}
	if err := json.Unmarshal(pricesJSON, &file); err != nil {
		panic("cost: prices.json: " + err.Error())
	}
	all := priceList{file.Date, file.CNYPerUSD, map[string]string{}, map[string]Price{}}
	for alias, model := range file.Aliases {
		all.aliases[normal(alias)] = normal(model)
	}
	for _, list := range file.Lists {
		for model, price := range list.Models {
			price.Peak = list.Peak
			all.prices[normal(model)] = price
		}
	}
	return all
})
