package router

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"troika/router/cost"
	"troika/router/run"
	"troika/worktree/git"
	"troika/worktree/sandbox"
)

const probeLimit = 30 * time.Second

// DoctorRequest asks for a diagnosis, of a repository too if there is one.
type DoctorRequest struct {
	RepoRequest
	// Live runs a tiny real task on each installed harness, or on Adapter alone. It may cost money.
	Live    bool   `json:"live,omitempty"`
	Adapter string `json:"adapter,omitempty"`
}

// Diagnosis is the state of everything that a task depends on.
type Diagnosis struct {
	// OK says that a task can run.
	OK         bool            `json:"ok"`
	Git        string          `json:"git"`
	Sandbox    string          `json:"sandbox"`
	ConfigFile string          `json:"config_file"`
	Data       string          `json:"data"`
	Harnesses  []HarnessReport `json:"harnesses"`
	// Channels are the paired chats.
	Channels []Trial  `json:"channels,omitempty"`
	Problems []string `json:"problems"`
	Notices  []string `json:"notices"`
}

// HarnessReport is the state of one harness.
type HarnessReport struct {
	run.Profile
	run.Health
	Sandbox string `json:"sandbox"`
	// Resting says why routing passes it over for now.
	Resting string      `json:"resting,omitempty"`
	Quota   *cost.Quota `json:"quota,omitempty"`
	Live    *Trial      `json:"live,omitempty"`
}

// Trial is the outcome of really trying a route or a channel.
type Trial struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

// Doctor looks over git, the sandbox, the config and each harness.
func (s *Service) Doctor(ctx context.Context, caller Caller, request DoctorRequest) (Diagnosis, error) {
	found := Diagnosis{
		Sandbox: sandbox.Available().String(), ConfigFile: s.options.ConfigFile, Data: s.options.Data,
		Harnesses: []HarnessReport{}, Problems: []string{},
	}
	var err error
	if found.Git, err = gitVersion(ctx, caller); err != nil {
		found.Problems = append(found.Problems, err.Error())
	}
	// A repository's file can name programs, so it counts only once it is trusted.
	at, err := s.visitTrusted(ctx, caller, request.Repo)
	if code := CodeOf(err); code == BadConfig {
		return found, err
	} else if code == Untrusted {
		found.Problems = append(found.Problems, err.Error())
	}
	if err != nil {
		if at, err = s.visitHome(caller); err != nil {
			return found, err
		}
	}
	found.Notices = append(append([]string{}, at.config.Notices...), sandbox.Available().Limits()...)
	found.Notices = append(found.Notices, s.learnSecrets(ctx, at)...)
	harnesses, err := s.harnesses(at)
	if err != nil {
		return found, err
	}
	if request.Adapter != "" {
		if _, err := harnessNamed(harnesses, request.Adapter); err != nil {
			return found, err
		}
	}
	found.Harnesses = make([]HarnessReport, len(harnesses))
	var probes errgroup.Group
	probes.SetLimit(4)
	for i, harness := range harnesses {
		probes.Go(func() (err error) {
			found.Harnesses[i], err = s.examine(ctx, at, harnesses, harness, request)
			return err
		})
	}
	if err := probes.Wait(); err != nil {
		return found, err
	}
	usable := false
	for _, report := range found.Harnesses {
		usable = usable || report.Missing == "" && (report.LoggedIn == nil || *report.LoggedIn)
		if report.Live != nil && !report.Live.OK {
			found.Problems = append(found.Problems, fmt.Sprintf("%s failed its live task: %s", report.Name, report.Live.Detail))
		}
	}
	if !usable {
		found.Problems = append(found.Problems, "no harness is installed and logged in; install one, log in to it, and run `troika doctor` again")
	}
	found.OK = len(found.Problems) == 0
	return found, nil
}

func gitVersion(ctx context.Context, caller Caller) (string, error) {
	output, err := git.In("", caller.Env).Output(ctx, "version")
	if err != nil {
		return "", err
	}
	version := strings.TrimPrefix(output, "git version ")
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil || major*1000+minor < 2039 {
		return version, fmt.Errorf("git %s is too old; install 2.39 or later", version)
	}
	return version, nil
}

func (s *Service) examine(ctx context.Context, at *site, all []run.Harness, harness run.Harness, request DoctorRequest) (HarnessReport, error) {
	profile := harness.Profile()
	report := HarnessReport{Profile: profile, Sandbox: confinement(profile)}
	if profile.Missing != "" {
		return report, nil
	}
	folder, err := os.MkdirTemp(s.options.Data, "doctor")
	if err != nil {
		return report, err
	}
	defer os.RemoveAll(folder)
	limited, cancel := context.WithTimeout(ctx, probeLimit)
	defer cancel()
	report.Health = harness.Probe(limited, launcher(s.harnessPolicy(at, all, profile, folder, folder)))
	if request.Live && (request.Adapter == "" || request.Adapter == profile.Name) {
		report.Live = &Trial{Name: profile.Name, OK: true, Detail: "it wrote the file that it was asked for"}
		if err := s.prove(ctx, at, profile); err != nil {
			report.Live.OK, report.Live.Detail = false, s.Mask(err.Error())
		}
	}
	seen, err := s.standingOf(profile.Name)
	if time.Now().Before(seen.RestUntil) {
		report.Resting = seen.Rest
	}
	report.Quota, report.Untested = seen.Quota, profile.Untested && !seen.Proven
	return report, err
}

type launcher sandbox.Policy

func (l launcher) Start(_ context.Context, command run.Command) (run.Process, error) {
	return startConfined(sandbox.Policy(l), command)
}
