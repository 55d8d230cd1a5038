package router

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"troika/router/check"
	"troika/router/excerpt"
	"troika/router/plan"
	"troika/router/run"
	"troika/router/store"
	"troika/router/task"
)

const verifierFormat = "Review it, and change no file. A fault is something that makes the change wrong, unsafe or incomplete for its task; " +
	"taste is no fault. End your answer with one fenced JSON block that lists your findings, or [] for none:\n\n" +
	`    [{"path": "file", "line": 12, "text": "what is wrong, and why", "fault": true}]`

// faultsFound is a change that passed its checks but not its verifier.
type faultsFound []task.Comment

func (f faultsFound) Error() string {
	return fmt.Sprintf("the verifier found a fault in %s: %s", f[0].Path, excerpt.Headline(f[0].Text))
}

// Is makes a fault count as a failed check, for repair, escalation and learning.
func (faultsFound) Is(target error) bool { return target == errChecksFailed }

func (j *job) verifies() bool { return j.draft.Options.Verify || j.config.Plans.Verify }

// verify has a harness of another vendor review the attempt's change, if the user opted in.
func (a *attempt) verify(ctx context.Context) error {
	if !a.verifies() {
		return nil
	}
	record, err := a.record()
	if err != nil {
		return err
	}
	stored := *record.Attempt(a.number)
	if stored.Revision == stored.Base.Files {
		return nil
	}
	// What a follow-up asked for is no fault.
	asked := strings.Join(append([]string{a.text}, record.Private.FollowUps[:record.Private.Delivered]...), "\n\nThe user later added:\n")
	a.activity.pause() // the verifier needs a slot, and may need this one
	author := vendorOf(a.profile)
	answer, err := a.consult(ctx, errand{
		title: "Asking another vendor to verify the change", files: stored.Revision,
		text: "This change, already in the files, was made for the task below.\n\n" + a.quote(ctx, stored) + "\n\nThe task:\n\n" + asked + "\n\n" + verifierFormat,
		barred: func(profile run.Profile) string {
			if !strings.EqualFold(vendorOf(profile), author) {
				return ""
			}
			return "a verifier must be of another vendor than " + author
		},
	})
	var findings []task.Comment
	if err == nil && json.Unmarshal([]byte(plan.Fenced(answer.Summary)), &findings) != nil {
		err = errors.New("its answer was not a list of findings")
	}
	if err != nil {
		a.notify(fmt.Sprintf("The verifier could not review the change: %v", err))
		a.change(func(stored *task.Attempt) { stored.Verdict, stored.Findings = task.Unverified, nil })
		return context.Cause(ctx)
	}
	findings = slices.DeleteFunc(findings, func(finding task.Comment) bool { return strings.TrimSpace(finding.Text) == "" })
	for i := range findings {
		findings[i].Author = answer.Adapter
	}
	faults := faultsAmong(findings)
	a.set(func(r *store.Record) {
		// An earlier review of the same files no longer counts.
		reviewed := r.Attempt(a.number)
		if reviewed.Findings, reviewed.Verdict = findings, check.Verdict(reviewed.Checks); len(faults) > 0 {
			reviewed.Verdict = task.Rejected
		}
	}, a.event(task.EventNoted, withComments(fmt.Sprintf("%s reviewed the change. Faults found: %d.", answer.Adapter, len(faults)), findings)))
	if len(faults) > 0 {
		return faultsFound(faults)
	}
	return nil
}

// vendorOf tells harnesses apart by who makes their model. One that does not say stands for itself.
func vendorOf(profile run.Profile) string { return cmp.Or(profile.Vendor, profile.Name) }

func faultsAmong(findings []task.Comment) []task.Comment {
	return slices.DeleteFunc(slices.Clone(findings), func(finding task.Comment) bool { return !finding.Fault })
}
