package router

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"troika/router/cost"
	"troika/router/excerpt"
	"troika/router/plan"
	"troika/router/route"
	"troika/router/store"
	"troika/router/task"
)

// The limits on what a task may hold.
const (
	MaxText   = 4 << 20
	MaxImage  = 10 << 20
	MaxImages = 10
)

// Submission is a task as a person sends it.
type Submission struct {
	// Repo is any folder of the repository. It defaults to the caller's.
	Repo string `json:"repo,omitempty"`
	Text string `json:"text"`
	// Images are PNG, JPEG, GIF or WebP files.
	Images [][]byte `json:"images,omitempty"`
	task.Options

	// written is the plan of a task that came from a plan file.
	written *plan.Plan
}

// Submit starts a task from the user's files as they are now, and returns at once.
// A task that is refused leaves nothing behind.
func (s *Service) Submit(ctx context.Context, caller Caller, submission Submission) (task.Task, error) {
	if err := checkText(submission.Text); err != nil {
		return task.Task{}, err
	}
	at, err := s.visitTrusted(ctx, caller, submission.Repo)
	if err != nil {
		return task.Task{}, err
	}
	return s.submit(ctx, at, submission)
}

func (s *Service) submit(ctx context.Context, at *site, submission Submission) (task.Task, error) {
	j, decision, err := s.propose(ctx, at, submission)
	if err != nil {
		return task.Task{}, err
	}
	if err := j.checkBigTask(submission.written); err != nil {
		return task.Task{}, err
	}
	if !decision.Available && submission.written == nil {
		return task.Task{}, Errorf(NoHarness, "%s", decision.Reason)
	}
	record := j.draft
	if record.Base, err = at.repo.Snapshot(ctx, submission.From); err != nil {
		return task.Task{}, Errorf(Invalid, "%v", err)
	}
	// The task may wait in the queue while the user rewrites and prunes what it starts from.
	if err := at.repo.Keep(ctx, owner(record.ID, 1), record.Base.Files); err != nil {
		return task.Task{}, err
	}
	if record.Private.Images, err = s.saveImages(record.ID, submission.Images); err != nil {
		return task.Task{}, err
	}
	record.Adapter, record.Model, record.Reason = decision.Adapter, decision.Model, decision.Reason
	record.Notices = at.config.Notices
	if j.first = &decision; submission.Plan || submission.written != nil {
		if err := j.asPlan(record, submission.written); err != nil {
			return task.Task{}, err
		}
	}
	if err := s.store.Create(record, submission.Text, s.event(record.ID, task.EventPrompt, submission.Text)); err != nil {
		return task.Task{}, errors.Join(err, os.RemoveAll(s.folder(record.ID)))
	}
	submitted, err := s.withLeaves(record)
	j.start(context.Background(), j.flow)
	return submitted, err
}

// Route explains who would get a task, and runs nothing. It works on an untrusted config.
func (s *Service) Route(ctx context.Context, caller Caller, submission Submission) (route.Decision, error) {
	at, err := s.visit(ctx, caller, submission.Repo)
	if err != nil {
		return route.Decision{}, err
	}
	if s.requireTrust(at) != nil {
		// An untrusted file must not have a secret read, or the text sent to a server of its choice.
		at.config.Classifier.BaseURL, at.config.Credentials = "", nil
	}
	j, decision, err := s.propose(ctx, at, submission)
	if err != nil || !decision.Available {
		return decision, err
	}
	// With no other pair left, routing offers one whose day's or month's budget is spent.
	if harness, err := j.harness(decision.Adapter); err == nil {
		if spent := j.withinPeriods(harness.Profile(), route.Pair{Adapter: submission.Adapter}, at.config.Budgets); spent != nil {
			decision.Available, decision.Reason = false, spent.Error()
		}
	}
	return decision, nil
}

// propose makes the job for a submission and routes it, storing nothing.
func (s *Service) propose(ctx context.Context, at *site, submission Submission) (*job, route.Decision, error) {
	if err := errors.Join(checkOptions(submission.Options), checkImages(submission.Images)); err != nil {
		return nil, route.Decision{}, err
	}
	s.learnSecrets(ctx, at)
	record := &store.Record{
		Task: task.Task{
			ID: task.ID(newID()), State: task.Queued, Repo: at.repo.Root, Via: at.Via, Created: time.Now(),
			Title: s.Mask(excerpt.Headline(submission.Text)), Options: submission.Options,
		},
		Private: store.Private{Subdir: at.repo.Subdir, Images: make([]string, len(submission.Images))},
	}
	j, err := s.newJob(at, record, submission.Text)
	if err != nil {
		return nil, route.Decision{}, err
	}
	decision, err := j.decide(ctx, record, nil)
	if !decision.Available {
		decision.Reason = cmp.Or(j.noneInstalled(), decision.Reason)
	}
	return j, decision, err
}

func checkText(text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return Errorf(Invalid, "the task is empty; say what should be done")
	case len(text) > MaxText:
		return Errorf(Invalid, "the task is over the limit of %d MiB; put the detail in a file of the repository and name that file", MaxText>>20)
	case strings.ContainsRune(text, 0):
		return Errorf(Invalid, "the task holds binary data; send text, and attach pictures as images")
	}
	return nil
}

func checkOptions(options task.Options) error {
	if options.Budget != "" {
		if _, err := cost.ParseMoney(options.Budget); err != nil {
			return Errorf(Invalid, "budget: %v", err)
		}
	}
	if limit, err := time.ParseDuration(options.Deadline); options.Deadline != "" && (err != nil || limit <= 0) {
		return Errorf(Invalid, "the deadline %q is not a length of time; write it like 90m or 2h", options.Deadline)
	}
	return nil
}

// imageType returns png, jpeg, gif or webp, or "" for anything else.
func imageType(image []byte) string {
	kind := strings.TrimPrefix(http.DetectContentType(image), "image/")
	if !slices.Contains([]string{"png", "jpeg", "gif", "webp"}, kind) {
		return ""
	}
	return kind
}

func checkImages(images [][]byte) error {
	if len(images) > MaxImages {
		return Errorf(Invalid, "a task takes at most %d images", MaxImages)
	}
	for i, image := range images {
		if len(image) > MaxImage {
			return Errorf(Invalid, "image %d is over the limit of %d MiB; scale it down", i+1, MaxImage>>20)
		}
		if imageType(image) == "" {
			return Errorf(Invalid, "image %d is not a PNG, JPEG, GIF or WebP file", i+1)
		}
	}
	return nil
}

func (s *Service) saveImages(id task.ID, images [][]byte) ([]string, error) {
	var paths []string
	for i, image := range images {
		path := s.folder(id, "images", fmt.Sprintf("%d.%s", i+1, imageType(image)))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, image, 0o600)); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func newID() string {
	var id [6]byte
	_, _ = rand.Read(id[:]) // it never fails
	return hex.EncodeToString(id[:])
}

// noneInstalled tells a user with no harness how to get one. It is empty for anyone else.
func (j *job) noneInstalled() string {
	for _, harness := range j.candidates {
		if profile := harness.Profile(); profile.Missing == "" || !profile.Discovered {
			return ""
		}
	}
	if len(j.candidates) == 0 || j.draft.Options.Adapter != "" {
		return ""
	}
	first := j.candidates[0].Profile()
	return fmt.Sprintf("no coding harness is installed; install %s with `%s`, or another that `troika doctor` lists", first.Title, first.Install)
}
