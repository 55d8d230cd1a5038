package router

import (
	"cmp"
	"maps"
	"slices"

	"troika/router/store"
	"troika/router/task"
)

// graph is a plan's leaves in memory, with what is needed to find the next ready one at once.
type graph struct {
	context    string
	leaves     []store.Leaf
	index      map[string]int
	dependents [][]int
	// unmet counts each leaf's needs that do not yet let it start.
	unmet []int
	// finished lists the done leaves in the order that they finished.
	finished []int
}

func (s *Service) loadGraph(id task.ID) (*graph, error) {
	context, leaves, err := s.store.Plan(id)
	g := &graph{context: context, leaves: leaves, index: map[string]int{}, dependents: make([][]int, len(leaves)), unmet: make([]int, len(leaves))}
	for i, leaf := range leaves {
		if g.index[leaf.ID] = i; leaf.State == task.LeafDone {
			g.finished = append(g.finished, i)
		}
	}
	slices.SortFunc(g.finished, func(a, b int) int { return leaves[a].Order - leaves[b].Order })
	var open []int
	for i, leaf := range leaves {
		for _, id := range leaf.Needs {
			g.dependents[g.index[id]] = append(g.dependents[g.index[id]], i)
		}
		if g.unmet[i] = len(leaf.Needs); g.met(i) {
			open = append(open, i)
		}
	}
	for _, i := range open {
		g.spread(i, false)
	}
	return g, err
}

// met reports whether a leaf lets its dependents start. A skipped one stands for its own needs.
func (g *graph) met(i int) bool {
	return g.leaves[i].State == task.LeafDone || g.leaves[i].State == task.LeafSkipped && g.unmet[i] == 0
}

// put replaces a leaf, and returns the leaves whose last need that has met.
func (g *graph) put(leaf store.Leaf) (freed []int) {
	i := g.index[leaf.ID]
	wasMet := g.met(i)
	if g.leaves[i] = leaf; leaf.State == task.LeafDone {
		g.finished = append(g.finished, i)
	}
	return g.spread(i, wasMet)
}

func (g *graph) spread(i int, wasMet bool) (freed []int) {
	if g.met(i) == wasMet {
		return nil
	}
	step := -1
	if wasMet {
		step = 1
	}
	for _, dependent := range g.dependents[i] {
		before := g.met(dependent)
		if g.unmet[dependent] += step; g.unmet[dependent] == 0 {
			freed = append(freed, dependent)
		}
		freed = append(freed, g.spread(dependent, before)...)
	}
	return freed
}

func (g *graph) isDone(id string) bool {
	i, known := g.index[id]
	return known && g.leaves[i].State == task.LeafDone
}

// find returns the first leaf that is in one of the states, or nil.
func (g *graph) find(states ...task.LeafState) *store.Leaf {
	if i := slices.IndexFunc(g.leaves, func(leaf store.Leaf) bool { return slices.Contains(states, leaf.State) }); i >= 0 {
		return &g.leaves[i]
	}
	return nil
}

// sources returns the done leaves whose work a leaf is given directly.
func (g *graph) sources(i int) []int {
	sources := slices.Clone(g.finished[:g.leaves[i].Follows])
	seen := map[int]bool{}
	// A skipped leaf passes on what it would have been given.
	for pending := slices.Clone(g.leaves[i].Needs); len(pending) > 0; pending = pending[1:] {
		switch needed := g.index[pending[0]]; {
		case seen[needed]:
		case g.leaves[needed].State == task.LeafDone:
			seen[needed], sources = true, append(sources, needed)
		default:
			seen[needed], pending = true, append(pending, g.leaves[needed].Needs...)
		}
	}
	return sources
}

// recipe says how to make the files that a leaf starts on: the output of one leaf,
// which may be nil, and then the changes of the others, in order.
func (g *graph) recipe(i int) (start *store.Leaf, changes []store.Leaf) {
	sources := g.sources(i)
	if len(sources) == 0 {
		return nil, nil
	}
	latest := slices.MaxFunc(sources, func(a, b int) int { return g.leaves[a].Order - g.leaves[b].Order })
	start = new(g.leaves[latest])
	if len(sources) == 1 {
		return start, nil
	}
	all, included := g.closure(sources), g.closure([]int{latest})
	if len(all) == start.Order {
		// Everything that had finished by then is wanted, and the plan has merged just that.
		start.Output = start.Merged
		return start, nil
	}
	for ancestor := range maps.Keys(all) {
		if !included[ancestor] {
			changes = append(changes, g.leaves[ancestor])
		}
	}
	slices.SortFunc(changes, func(a, b store.Leaf) int { return cmp.Compare(a.Order, b.Order) })
	return start, changes
}

// closure returns done leaves with all whose work they were given.
func (g *graph) closure(leaves []int) map[int]bool {
	within := map[int]bool{}
	for pending := slices.Clone(leaves); len(pending) > 0; pending = pending[1:] {
		if i := pending[0]; !within[i] {
			within[i] = true
			for _, id := range g.leaves[i].Given {
				pending = append(pending, g.index[id])
			}
		}
	}
	return within
}
