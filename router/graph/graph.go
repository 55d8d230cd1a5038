// Package graph works out which of a plan's leaves can start, and on whose work.
package graph

import (
	"cmp"
	"maps"
	"slices"

	"troika/router/store"
	"troika/router/task"
)

// Graph is a plan's leaves in memory, with what is needed to find the next ready one at once.
type Graph struct {
	Context string
	Leaves  []store.Leaf
	// Finished lists the done leaves in the order that they finished.
	Finished []int
	// Index finds a leaf by its id.
	Index      map[string]int
	dependents [][]int
	// unmet counts each leaf's needs that do not yet let it start.
	unmet []int
}

// New links leaves, whose needs must all be among them.
func New(context string, leaves []store.Leaf) *Graph {
	g := &Graph{Context: context, Leaves: leaves, Index: map[string]int{}, dependents: make([][]int, len(leaves)), unmet: make([]int, len(leaves))}
	for i, leaf := range leaves {
		if g.Index[leaf.ID] = i; leaf.State == task.LeafDone {
			g.Finished = append(g.Finished, i)
		}
	}
	slices.SortFunc(g.Finished, func(a, b int) int { return leaves[a].Order - leaves[b].Order })
	var open []int
	for i, leaf := range leaves {
		for _, id := range leaf.Needs {
			g.dependents[g.Index[id]] = append(g.dependents[g.Index[id]], i)
		}
		if g.unmet[i] = len(leaf.Needs); g.met(i) {
			open = append(open, i)
		}
	}
	for _, i := range open {
		g.spread(i, false)
	}
	return g
}

// Blocked reports whether a leaf has a need that does not yet let it start.
func (g *Graph) Blocked(i int) bool { return g.unmet[i] > 0 }

// met reports whether a leaf lets its dependents start. A skipped one stands for its own needs.
func (g *Graph) met(i int) bool {
	return g.Leaves[i].State == task.LeafDone || g.Leaves[i].State == task.LeafSkipped && g.unmet[i] == 0
}

// Put replaces a leaf, and returns the leaves whose last need that has met.
func (g *Graph) Put(leaf store.Leaf) (freed []int) {
	i := g.Index[leaf.ID]
	wasMet := g.met(i)
	if g.Leaves[i] = leaf; leaf.State == task.LeafDone {
		g.Finished = append(g.Finished, i)
	}
	return g.spread(i, wasMet)
}

func (g *Graph) spread(i int, wasMet bool) (freed []int) {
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

// IsDone is false for an id that the plan lacks.
func (g *Graph) IsDone(id string) bool {
	i, known := g.Index[id]
	return known && g.Leaves[i].State == task.LeafDone
}

// Find returns the first leaf that is in one of the states, or nil.
func (g *Graph) Find(states ...task.LeafState) *store.Leaf {
	if i := slices.IndexFunc(g.Leaves, func(leaf store.Leaf) bool { return slices.Contains(states, leaf.State) }); i >= 0 {
		return &g.Leaves[i]
	}
	return nil
}

// Sources returns the done leaves whose work a leaf is given directly.
func (g *Graph) Sources(i int) []int {
	sources := slices.Clone(g.Finished[:g.Leaves[i].Follows])
	seen := map[int]bool{}
	// A skipped leaf passes on what it would have been given.
	for pending := slices.Clone(g.Leaves[i].Needs); len(pending) > 0; pending = pending[1:] {
		switch needed := g.Index[pending[0]]; {
		case seen[needed]:
		case g.Leaves[needed].State == task.LeafDone:
			seen[needed], sources = true, append(sources, needed)
		default:
			seen[needed], pending = true, append(pending, g.Leaves[needed].Needs...)
		}
	}
	return sources
}

// Recipe says how to make the files that a leaf starts on: the output of one leaf,
// which may be nil, and then the changes of the others, in order.
func (g *Graph) Recipe(i int) (start *store.Leaf, changes []store.Leaf) {
	sources := g.Sources(i)
	if len(sources) == 0 {
		return nil, nil
	}
	latest := slices.MaxFunc(sources, func(a, b int) int { return g.Leaves[a].Order - g.Leaves[b].Order })
	start = new(g.Leaves[latest])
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
			changes = append(changes, g.Leaves[ancestor])
		}
	}
	slices.SortFunc(changes, func(a, b store.Leaf) int { return cmp.Compare(a.Order, b.Order) })
	return start, changes
}

// closure returns done leaves with all whose work they were given.
func (g *Graph) closure(leaves []int) map[int]bool {
	within := map[int]bool{}
	for pending := slices.Clone(leaves); len(pending) > 0; pending = pending[1:] {
		if i := pending[0]; !within[i] {
			within[i] = true
			for _, id := range g.Leaves[i].Given {
				pending = append(pending, g.Index[id])
			}
		}
	}
	return within
}
