package store

import (
	"database/sql"

	"troika/router/cost"
)

// Spend is what one pair cost in one repository on one local day.
type Spend struct {
	// Day reads like 2027-01-31.
	Day     string       `json:"day"`
	Repo    string       `json:"repo"`
	Adapter string       `json:"adapter"`
	Model   string       `json:"model"`
	Billing cost.Billing `json:"billing"`
	cost.Cost
	// Unpriced is 1 as a run turns out to have no whole price, and -1 as it gets one after all.
	Unpriced int `json:"-"`
}

// AddSpend adds to the day's bill.
func (s *Store) AddSpend(more Spend) error {
	return s.exec(`INSERT INTO spend VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) ON CONFLICT DO UPDATE SET unpriced = unpriced + ?10,
		usd = coalesce(usd + ?6, usd, ?6), tokens_in = coalesce(tokens_in + ?7, tokens_in, ?7),
		tokens_out = coalesce(tokens_out + ?8, tokens_out, ?8), tokens_cached = coalesce(tokens_cached + ?9, tokens_cached, ?9)`,
		more.Day, more.Repo, more.Adapter, more.Model, more.Billing, more.USD, more.TokensIn, more.TokensOut, more.TokensCached, more.Unpriced)
}

// SpendSince returns the bill from day on, oldest first. It is kept in dollars alone.
func (s *Store) SpendSince(day string) ([]Spend, error) {
	return all[Spend](s.db, `SELECT json_object('day', day, 'repo', repo, 'adapter', adapter, 'model', model, 'billing', billing,
		'usd', usd, 'tokens_in', tokens_in, 'tokens_out', tokens_out, 'tokens_cached', tokens_cached, 'partial', json(iif(unpriced > 0, 'true', 'false')))
		FROM spend WHERE day >= ? ORDER BY day`, day)
}

// PaidSince returns the dollars really paid from day on, which leaves out
// subscriptions and free models. An empty adapter means all.
func (s *Store) PaidSince(day, adapter string) (float64, error) {
	var usd sql.NullFloat64
	err := s.db.QueryRow(`SELECT sum(usd) FROM spend WHERE day >= ?1 AND ?2 IN ('', adapter) AND billing NOT IN (?3, ?4)`,
		day, adapter, cost.Subscription, cost.Free).Scan(&usd)
	return usd.Float64, err
}
