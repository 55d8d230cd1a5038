package replay

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"troika/router/config"
)

const (
	maxFileBytes = 256 << 20
	maxArms      = 128
	maxUSD       = 1e12
)

// row is one task, with how each arm did on it.
type row struct {
	Repo     string
	Text     string
	Tags     []string
	Outcomes map[string]*outcome
}

type outcome struct {
	OK  *chance
	USD *float64
}

// chance is true, false or a rate from 0 to 1.
type chance float64

func (c *chance) UnmarshalJSON(data []byte) error {
	switch string(data) {
	case "true":
		*c = 1
	case "false":
		*c = 0
	default:
		if json.Unmarshal(data, (*float64)(c)) != nil || *c < 0 || *c > 1 {
			return fmt.Errorf("ok is %.20s, and must be true, false or a rate from 0 to 1", data)
		}
	}
	return nil
}

func (r row) priced(arm string) bool {
	o := r.Outcomes[arm]
	return o != nil && o.OK != nil && o.USD != nil
}

func readRows(file io.Reader) ([]row, error) {
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("read the outcomes: %w", err)
	}
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("the file is over %d MB: replay a sample of its rows", maxFileBytes>>20)
	}
	text, err := config.Text(data)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(strings.TrimSpace(text), "[") {
		return nil, errors.New("the file is a JSON array: give one object a line, as `jq -c '.[]'` writes them")
	}
	var rows []row
	number := 0
	for line := range strings.Lines(text) {
		if number++; strings.TrimSpace(line) == "" {
			continue
		}
		r, err := parseRow([]byte(line))
		if err != nil {
			return nil, fmt.Errorf(`line %d: %w; each line should read {"text": "...", "outcomes": {"harness/model": {"ok": true, "usd": 0.1}}}`, number, err)
		}
		rows = append(rows, r)
	}
	if len(rows) == 0 {
		return nil, errors.New("the file has no tasks: give one JSON object a line, each with text and outcomes")
	}
	return rows, nil
}

func parseRow(line []byte) (row, error) {
	var r row
	err := json.Unmarshal(line, &r)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return r, errors.New("it is not a JSON object")
		}
		return r, fmt.Errorf("%s cannot be a JSON %s", strings.ToLower(wrong.Field), wrong.Value)
	}
	if err != nil {
		return r, err
	}
	if len(r.Outcomes) == 0 {
		return r, errors.New("it has no outcomes")
	}
	for arm, o := range r.Outcomes {
		if o != nil && o.USD != nil && (*o.USD < 0 || *o.USD > maxUSD) {
			return r, fmt.Errorf("the usd of %s is below zero or too large to be true", arm)
		}
	}
	return r, nil
}

// usable drops the arms that are unwanted or priced on under 90% of rows, then the
// rows that are not priced for every arm left.
func usable(rows []row, without []string) ([]string, []row, error) {
	priced := map[string]int{}
	for _, r := range rows {
		for arm := range r.Outcomes {
			if r.priced(arm) {
				priced[arm]++
			}
		}
	}
	arms := slices.DeleteFunc(slices.Sorted(maps.Keys(priced)), func(arm string) bool {
		return priced[arm]*10 < len(rows)*9 ||
			slices.ContainsFunc(without, func(text string) bool { return text != "" && strings.Contains(arm, text) })
	})
	rows = slices.DeleteFunc(rows, func(r row) bool {
		return slices.ContainsFunc(arms, func(arm string) bool { return !r.priced(arm) })
	})
	switch {
	case len(arms) == 0:
		return nil, nil, errors.New("no arm is left: one needs ok and usd on 90% of the rows, and a name that --without does not match")
	case len(arms) > maxArms:
		return nil, nil, fmt.Errorf("the file has %d arms, and the limit is %d: drop some with --without", len(arms), maxArms)
	case len(rows) == 0:
		return nil, nil, errors.New("no row is priced for every arm: drop the arms with gaps, using --without")
	}
	return arms, rows, nil
}
