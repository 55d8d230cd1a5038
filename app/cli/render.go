package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"troika/router/approval"
	"troika/router/cost"
	"troika/router/route"
	"troika/router/task"
	"troika/worktree/diff"
)

var stateStyles = map[task.State]style{
	task.Waiting: yellow, task.Conflict: yellow, task.Interrupted: yellow, task.Review: cyan,
	task.Landed: green, task.Answered: green, task.Failed: red, task.Cancelled: dim, task.Discarded: dim,
}

// short is an id as people type it.
func short[ID ~string](id ID) string { return string(id[:min(len(id), 7)]) }

func pairName(adapter, model string) string {
	return route.Pair{Adapter: adapter, Model: model}.String()
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func describeChange(change diff.Stat) string {
	if change.Files == 0 {
		return ""
	}
	return fmt.Sprintf("%s +%d -%d", count(change.Files, "file"), change.Added, change.Removed)
}

func worked(t task.Task) time.Duration {
	elapsed := time.Duration(t.WorkedMS) * time.Millisecond
	if !t.WorkingSince.IsZero() {
		elapsed += time.Since(t.WorkingSince)
	}
	return elapsed.Round(time.Second)
}

// facts is the one-line account of a task: pair, change, time and cost.
func facts(t task.Task) string {
	spent := ""
	if t.Cost.USD != nil || t.Cost.TokensIn != nil {
		spent = t.Cost.String()
		if t.Options.Budget != "" {
			spent += " of " + t.Options.Budget
		}
		if t.Chosen > 0 && t.Attempts[t.Chosen-1].Billing == cost.Subscription {
			spent += " at list price"
		}
	}
	return joinKnown([]string{pairName(t.Adapter, t.Model), describeChange(t.Change), worked(t).String(), spent}, " · ")
}

// joinKnown joins the parts that are not empty.
func joinKnown(parts []string, separator string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// printOutcome says where a task stands, and what can be done next.
func (a *app) printOutcome(t task.Task) {
	a.printStanding(t)
	if t.Approval != nil {
		a.printApproval(t)
	}
	a.printNext(t)
}

func (a *app) printNext(t task.Task) {
	if steps := nextSteps(t); steps != "" {
		a.println(a.paint(dim, "Next: "+strings.ReplaceAll(steps, "ID", short(t.ID))))
	}
}

func (a *app) printStanding(t task.Task) {
	a.printf("%s %s  %s\n", a.paint(bold, short(t.ID)), a.paint(stateStyles[t.State], string(t.State)), a.paint(dim, facts(t)))
	if t.Commit != nil {
		a.printf("Committed %s on %s.\n", short(*t.Commit), plain(cmp.Or(t.Base.Branch, "the detached HEAD")))
	}
	if t.PullRequest != "" {
		a.println(plain(t.PullRequest))
	}
	if t.Error != "" {
		a.say(red, t.Error)
	}
	notices := t.Notices
	// Where the verifier is the cause, a notice says so already.
	if t.State == task.Review && t.Verdict == task.Unverified && anyFailed(t.Checks) {
		notices = append(notices, "Unverified: a check timed out, or fails without this change too.")
	}
	for _, check := range t.Checks {
		if t.State == task.Review && check.Flaky {
			notices = append(notices, "Flaky: "+check.Command+" failed once, then passed.")
		}
	}
	if t.State == task.Review && (t.Change.Tests || t.Change.CI) {
		notices = append(notices, "The change touches tests or CI files.")
	}
	for _, notice := range notices {
		a.say(yellow, notice)
	}
}

func anyFailed(checks []task.Check) bool {
	return slices.ContainsFunc(checks, func(check task.Check) bool { return !check.OK })
}

func nextSteps(t task.Task) string {
	switch {
	case t.State.UnderWay():
		return "troika follow ID, or troika wait ID"
	case t.Approval != nil && t.Approval.Kind == approval.Question:
		return "troika reply ID TEXT"
	case t.State == task.Failed && t.Change.Files > 0:
		return "troika diff ID, then retry, resume, land --anyway or discard"
	}
	return map[task.State]string{
		task.Waiting:     "troika approve ID, or troika deny ID",
		task.Review:      "troika diff ID, then land, reply or discard",
		task.Conflict:    "troika resolve ID hands the conflict to the harness",
		task.Failed:      "troika logs ID, then retry or resume",
		task.Interrupted: "troika resume ID",
		task.Cancelled:   "troika resume ID, or troika discard ID",
	}[t.State]
}

func (a *app) printApproval(t task.Task) {
	request := t.Approval
	title := map[approval.Kind]string{
		approval.Command: "Run this command?", approval.Edit: "Make this edit?", approval.Read: "Read this?",
		approval.Tool: "Use " + request.Tool + "?", approval.Question: "A question for you", approval.Plan: "Run this plan?",
	}[request.Kind]
	bar := a.paint(yellow, "│ ")
	title = a.paint(bold, cmp.Or(title, "Your say is needed"))
	if asker, ok := t.Asker(); ok {
		title += a.paint(dim, fmt.Sprintf("  attempt %d · %s", asker.Number, pairName(asker.Adapter, asker.Model)))
	}
	a.println(bar + title)
	a.println(indent(plain(request.Detail), bar+"  "))
	if request.Reason != "" {
		a.println(indent(a.paint(dim, oneLine(request.Reason)), bar+"  "))
	}
	for i, option := range request.Options {
		a.printf("%s  %d. %s\n", bar, i+1, oneLine(option))
	}
	for line := range strings.Lines(request.Patch) {
		a.println(bar + "  " + a.paintPatchLine(line))
	}
}

// printTask is everything about a task but its timeline and diff.
func (a *app) printTask(t task.Task) {
	a.println(a.paint(bold, t.Title))
	for _, field := range [][2]string{{"Repository", t.Repo}, {"Branch", t.Base.Branch}, {"Route", t.Reason}, {"Tree", t.Worktree}, {"Artifacts", t.Artifacts}} {
		if field[1] != "" {
			a.printf("%s %s\n", a.paint(dim, fmt.Sprintf("%-10s", field[0])), plain(field[1]))
		}
	}
	if len(t.Leaves) > 0 {
		a.println("")
		a.printLeaves(t)
	}
	if slices.ContainsFunc(t.Attempts, func(attempt task.Attempt) bool { return !attempt.MergesLeaves() }) {
		a.println("")
		a.printAttempts(t)
		a.printHosts(t)
	}
	if t.Summary != "" {
		a.say("", "\n"+t.Summary)
	}
	a.println("")
	for _, check := range t.Checks {
		a.printCheck("", check.Command, check.Output, !check.OK)
	}
	for _, finding := range t.Findings {
		a.printf("%s %s\n", a.paint(yellow, fmt.Sprintf("%s:%d", finding.Path, finding.Line)), plain(finding.Text))
	}
	a.printOutcome(t)
}

func (a *app) printAttempts(t task.Task) {
	var rows [][]cell
	for _, attempt := range t.Attempts {
		number, spent := fmt.Sprint(attempt.Number), ""
		if attempt.Number == t.Chosen && len(t.Attempts) > 1 {
			number += " *"
		}
		outcome := cmp.Or(string(attempt.Outcome), "under way")
		if attempt.Score != nil {
			outcome += fmt.Sprintf(", scored %.2f", *attempt.Score)
		}
		if attempt.Cost.USD != nil {
			spent = attempt.Cost.String()
		}
		rows = append(rows, []cell{
			{text: number}, {text: cmp.Or(pairName(attempt.Adapter, attempt.Model), "the plan")}, {text: outcome},
			{text: describeChange(attempt.Change)}, {text: fmt.Sprint(len(attempt.Checkpoints))}, {text: spent}, {text: attempt.Sandbox},
		})
	}
	a.printTable([]string{"#", "PAIR", "OUTCOME", "CHANGE", "CHECKPOINTS", "COST", "SANDBOX"}, rows)
}

func (a *app) printHosts(t task.Task) {
	var rows [][]cell
	for _, attempt := range t.Attempts {
		for _, traffic := range attempt.Hosts {
			sent := humanize.Bytes(uint64(traffic.Sent))
			if traffic.Blocked {
				sent = "blocked"
			}
			rows = append(rows, []cell{{text: fmt.Sprint(attempt.Number)}, {text: traffic.Host}, {text: sent}})
		}
	}
	if len(rows) > 0 {
		a.println("")
		a.printTable([]string{"#", "HOST", "SENT"}, rows)
	}
}
