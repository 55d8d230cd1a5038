// Package bench times the real program against the plain commands that it
// replaces. `make bench` runs it. Each figure is a ratio of medians that were
// taken in turns during one run, so it carries over to other machines.
//
// To add a figure, add a file with a Benchmark function that calls compare.
package bench
