package cost

import (
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

// The currencies that Troika converts between.
const (
	USD = "usd"
	CNY = "cny"
)

// Money is an amount in USD or CNY.
type Money struct {
	Amount   float64 `json:"amount"`
	Currency string  `json:"currency"`
}

var currencyMarks = map[string]string{
	"usd": USD, "$": USD, "us$": USD, "美元": USD,
	"cny": CNY, "rmb": CNY, "yuan": CNY, "¥": CNY, "元": CNY, "块": CNY,
}

// ParseMoney reads an amount above zero with its currency before or after it,
// such as 5cny, 2usd, ¥5, $2 or 5元.
func ParseMoney(text string) (Money, error) {
	plain := strings.ToLower(width.Fold.String(text)) // Chinese keyboards type ￥ and ５
	inNumber := func(r rune) bool { return r == '.' || '0' <= r && r <= '9' }
	first, last := strings.IndexFunc(plain, inNumber), strings.LastIndexFunc(plain, inNumber)
	if first >= 0 {
		number := plain[first : last+1]
		amount, err := strconv.ParseFloat(number, 64)
		currency := currencyMarks[strings.TrimSpace(plain[:first]+plain[last+1:])]
		if err == nil && amount > 0 && currency != "" && strings.Trim(number, ".0123456789") == "" {
			return Money{amount, currency}, nil
		}
	}
	return Money{}, fmt.Errorf("%q is not an amount of money; write a number above 0 with its currency, such as 5cny or 2usd", text)
}

// String writes the amount for people. A small one keeps two significant digits,
// so that it does not read as nothing.
func (m Money) String() string {
	sign := "$"
	if m.Currency == CNY {
		sign = "¥"
	}
	if m.Amount > 0 && m.Amount < 0.01 {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(m.Amount, 'e', 1, 64), 64)
		return sign + strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	return sign + strconv.FormatFloat(m.Amount, 'f', 2, 64)
}
