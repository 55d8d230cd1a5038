package router

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"troika/router/approval"
	"troika/router/artifact"
	"troika/router/excerpt"
	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
)

const resumePrompt = "You were interrupted. Look at the state of the files, then carry on with the task."

// brief returns what to tell the harness next. It is the user's words and little
// else; only a harness with no memory of the task is told the story so far.
func (a *attempt) brief(record *store.Record) string {
	stored, followUps := record.Attempt(a.number), record.Private.FollowUps
	news := followUps[record.Private.Delivered:]
	if len(news) == 0 && a.prompt != "" {
		news = []string{a.prompt}
	}
	if stored.Conversation != "" {
		if len(news) == 0 {
			return resumePrompt
		}
		return strings.Join(news, "\n\n")
	}

	parts, earlier := []string{a.text}, followUps[:record.Private.Delivered]
	if record.Options.Goal {
		parts, earlier = []string{a.instruction(record)}, nil
		if record.Private.Delivered < len(followUps) {
			news = nil
		}
	}
	if subdir := record.Private.Subdir; subdir != "" && subdir != "." {
		parts = append(parts, fmt.Sprintf("(The user sent this from the folder %s.)", subdir))
	}
	for _, message := range earlier {
		parts = append(parts, "The user later added:\n"+message)
	}
	if a.number > 1 {
		parts = append(parts, a.answersGiven()...)
	}
	if stored.Revision != stored.Base.Files {
		parts = append(parts, a.account(record))
	}
	return a.withNotes(strings.Join(append(parts, news...), "\n\n"))
}

// answersGiven retells what the user answered and refused in earlier attempts, which binds the next as well.
func (a *attempt) answersGiven() (told []string) {
	const longestRequest = 1000
	answered, err := a.store.Answered(a.id)
	logFailure("recall the user's answers", a.id, err)
	for _, request := range answered {
		switch detail := excerpt.Clip(request.Detail, longestRequest); {
		case request.Kind == approval.Question && request.Answer.Allow:
			told = append(told, fmt.Sprintf("The user was asked: %s\nThey answered: %s", detail, request.Answer.Text))
		case request.Kind.IsAction() && !request.Answer.Allow:
			told = append(told, strings.TrimSpace(fmt.Sprintf("The user refused this %s request: %s\n%s", request.Kind, detail, request.Answer.Text)))
		}
	}
	return told
}

// account says, in short, what was done to the files that the harness is given.
func (a *attempt) account(record *store.Record) string {
	const lastSteps = 12
	earlier := record.Attempt(a.number)
	if a.inherits != 0 {
		earlier = record.Attempt(a.inherits)
	}
	var text strings.Builder
	text.WriteString("Work on this has begun, and its changes are already in the files. Build on them.")
	if earlier.Summary != "" {
		text.WriteString("\nIts last report: " + excerpt.Clip(earlier.Summary, 1000))
	}
	cursor, _ := a.store.Cursor()
	events, _ := a.store.EventsBefore(a.id, cursor+1, 200) // the files are what matters; this is a courtesy
	var steps []string
	for _, event := range events {
		if event.Attempt == earlier.Number && event.Kind == task.EventCalled {
			steps = append(steps, "- "+event.Tool+": "+excerpt.Headline(event.Text))
		}
	}
	if len(steps) > 0 {
		text.WriteString("\nIts last steps:\n" + strings.Join(steps[max(0, len(steps)-lastSteps):], "\n"))
	}
	return text.String()
}

// repairPrompt says what is wrong with an attempt: the verifier's faults, or else the failed checks.
func repairPrompt(stored task.Attempt) string {
	if faults := faultsAmong(stored.Findings); len(faults) > 0 {
		return withComments("A reviewer found faults. Fix those that are real, and say which are not.", faults)
	}
	var text strings.Builder
	text.WriteString("These checks fail after your change. Fix the cause; do not weaken the checks.")
	for _, check := range stored.Checks {
		if !check.OK && !check.RedOnBase {
			fmt.Fprintf(&text, "\n\n$ %s\n%s", check.Command, check.Output)
		}
	}
	return text.String()
}

func conflictPrompt(paths []string) string {
	return "The branch has newer commits, which are now merged into your files. These files conflict:\n- " +
		strings.Join(paths, "\n- ") + "\n\nResolve each so that both sides' intent is kept, and leave no conflict marker."
}

// answerPrompt tells a parked harness what the user said to its request.
func answerPrompt(request approval.Request, answer approval.Answer) string {
	verdict := "The user refused. "
	switch {
	case request.Kind == approval.Question:
		verdict = "The user's answer: "
	case answer.Allow:
		verdict = "The user allowed it, so do it now. "
	}
	return fmt.Sprintf("You were paused while asking about this:\n%s\n\n%s%s\n\nCarry on with the task.", request.Detail, verdict, answer.Text)
}

// withComments joins a message and its line comments into one follow-up.
func withComments(text string, comments []task.Comment) string {
	var joined strings.Builder
	joined.WriteString(text)
	if len(comments) > 0 {
		joined.WriteString("\n\nComments on your change:")
	}
	for _, comment := range comments {
		side := ""
		if comment.Removed {
			side = " (a removed line)"
		}
		fmt.Fprintf(&joined, "\n- %s:%d%s: %s", comment.Path, comment.Line, side, comment.Text)
	}
	return strings.TrimSpace(joined.String())
}

// writeBrief replaces whatever has the brief's name, never writing through a link.
func writeBrief(tree, prompt string) error {
	path := filepath.Join(tree, worktree.BriefFile)
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(prompt)
	return errors.Join(err, file.Close())
}

// folderVars are the placeholders that follow from the tree alone.
func folderVars(tree string) map[string]string {
	return map[string]string{
		"WORKTREE": tree, "PROMPT_FILE": filepath.Join(tree, worktree.BriefFile),
		"WORKTREE_ENCODED": strings.ReplaceAll(url.QueryEscape(tree), "+", "%20"),
		// One line, since a chat box sends at a line break.
		"POINTER": fmt.Sprintf("You have a new task. Work only in the folder %s and read %s there afresh: it has the task, and how to report when you are done.", tree, worktree.BriefFile),
	}
}

// reportingTerms ends the brief of a program that Troika cannot watch.
func reportingTerms(id task.ID, tree string) string {
	return fmt.Sprintf(`

---
Work only in %s; change nothing outside it, and do not push.
As you go, add a line for each step to %[2]s/%[3]s in that folder.
Last of all, write %[2]s/%[4]s there, and change nothing after it:

{"run_id": %[5]q, "status": "success", "summary": "one sentence on what you did"}

If you could not do it, write the status "failed" and say why in the summary.
`, tree, artifact.Dir, artifact.TimelineFile, artifact.ResultFile, id)
}
