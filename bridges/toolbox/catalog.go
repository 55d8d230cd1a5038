package toolbox

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"troika/bridges/harness"
	"troika/router/config"
)

const (
	// menuNames is how many of a server's tools the menu names. searchHits is how many a search returns.
	menuNames  = 30
	searchHits = 15
)

// menu names the tools, a line for each group. A server's are those that it had when it last ran.
func (b *Box) menu() string {
	groups := map[string][]string{}
	add := func(name string) {
		if group, short, _ := strings.Cut(name, "."); !b.deniesTool(name) && !slices.Contains(groups[group], short) {
			groups[group] = append(groups[group], short)
		}
	}
	for _, own := range b.own {
		add(own.name)
	}
	for name, server := range b.servers {
		names := server.rememberedNames()
		for _, short := range names[:min(len(names), menuNames)] {
			add(name + "." + short)
		}
		if len(names) == 0 || len(names) > menuNames {
			add(name + ".* (search to list)")
		}
	}
	var lines []string
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		lines = append(lines, group+": "+strings.Join(groups[group], ", "))
	}
	return strings.Join(lines, "\n")
}

// find starts the tool's server if need be. The toolbox's own tools come before a server's of the same name.
func (b *Box) find(ctx context.Context, name string) (tool, error) {
	named := func(each tool) bool { return each.name == name }
	group, _, _ := strings.Cut(name, ".")
	known := b.own
	if server := b.servers[group]; server != nil && !slices.ContainsFunc(known, named) {
		theirs, err := server.tools(ctx)
		if err != nil {
			return tool{}, err
		}
		known = theirs
	}
	if i := slices.IndexFunc(known, named); i >= 0 {
		return known[i], nil
	}
	var names []string
	for _, each := range known {
		if !b.deniesTool(each.name) {
			names = append(names, each.name)
		}
	}
	if near := config.Nearest(name, names); near != "" {
		return tool{}, fmt.Errorf("there is no tool %.80q; the nearest is %s, and search finds others", name, near)
	}
	return tool{}, fmt.Errorf("there is no tool %.80q; find one with search", name)
}

func (b *Box) describe(ctx context.Context, given order) (output, error) {
	if b.deniesTool(given.Tool) {
		return output{}, fmt.Errorf("a rule of the user's denies %.80q; find another tool with search", given.Tool)
	}
	found, err := b.find(ctx, given.Tool)
	if err != nil {
		return output{}, err
	}
	return output{text: fmt.Sprintf("%s: %s\nArguments: %s", found.name, found.description, harness.Compact(found.schema()))}, nil
}

// search ranks every tool by the words that it shares with the query. An empty query lists them all.
func (b *Box) search(ctx context.Context, given order) (output, error) {
	all, notes := b.everything(ctx)
	words := searchWords(given.Query)
	scores := map[string]int{}
	all = slices.DeleteFunc(all, func(each tool) bool {
		scores[each.name] = each.score(words)
		return len(words) > 0 && scores[each.name] == 0 || b.deniesTool(each.name)
	})
	slices.SortStableFunc(all, func(a, b tool) int { return cmp.Compare(scores[b.name], scores[a.name]) })
	if len(all) == 0 {
		notes = append(notes, "No tool matches. Try other English words, or an empty query for all.")
	} else if len(words) > 0 && len(all) > searchHits {
		all, notes = all[:searchHits], append(notes, fmt.Sprintf("%d more match; an empty query lists all.", len(all)-searchHits))
	}
	var lines []string
	for _, each := range all {
		summary, _, _ := strings.Cut(harness.Line(each.description), ". ")
		lines = append(lines, each.name+": "+harness.Head(summary, 160))
	}
	return output{text: strings.Join(append(lines, notes...), "\n")}, nil
}

// everything starts all the servers at once, and says which of them have nothing to show.
func (b *Box) everything(ctx context.Context) (all []tool, notes []string) {
	names := slices.Sorted(maps.Keys(b.servers))
	var links []*link
	for _, name := range names {
		links = append(links, b.servers[name].connect(false))
	}
	all = slices.Clone(b.own)
	for _, link := range links {
		theirs, err := link.toolsSoon(ctx)
		if all = append(all, theirs...); err != nil {
			notes = append(notes, "Left out: "+err.Error())
		}
	}
	return all, notes
}

// searchWords splits a query at all but letters and digits. Chinese has no spaces, so it goes by pairs of characters.
func searchWords(query string) (words []string) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(query), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if len(word) > 3 {
			word = strings.TrimSuffix(word, "s")
		}
		words = append(words, word)
		for i, letters := 0, []rune(word); i+1 < len(letters); i++ {
			if unicode.Is(unicode.Han, letters[i]) {
				words = append(words, string(letters[i:i+2]))
			}
		}
	}
	return words
}

func (t tool) score(words []string) (score int) {
	name, description := strings.ToLower(t.name), strings.ToLower(t.description)
	for _, word := range words {
		if strings.Contains(name, word) {
			score += 3
		}
		if strings.Contains(description, word) {
			score++
		}
	}
	return score
}
