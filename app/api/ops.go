package api

import (
	"troika/router"
	"troika/router/route"
	"troika/router/run"
	"troika/router/task"
	"troika/worktree/diff"
)

// Sending a task and looking at it. Each is documented on the router.Service method of its name.
var (
	Submit     = define[router.Submission, task.Task]("submit")
	SubmitPlan = define[router.PlanSubmission, task.Task]("submit_plan")
	Route      = define[router.Submission, route.Decision]("route")
	List       = define[router.ListRequest, router.Listing]("list")
	Show       = define[router.Ref, task.Task]("show")
	Wait       = define[router.Ref, task.Task]("wait")
	Events     = define[router.EventsRequest, router.Timeline]("events")
	Watch      = define[router.WatchRequest, router.News]("watch")
	Changes    = define[router.ChangesRequest, router.Changes]("changes")
	Contents   = define[router.ContentsRequest, []diff.Content]("contents")
	Blob       = define[router.BlobRequest, []byte]("blob")
	Patch      = Stream[router.PatchRequest]{"patch"}
)

// Steering and finishing a task.
var (
	Answer      = define[router.AnswerRequest, task.Task]("answer")
	Reply       = define[router.ReplyRequest, task.Task]("reply")
	Cancel      = define[router.Ref, task.Task]("cancel")
	Resume      = define[router.Order, task.Task]("resume")
	Retry       = define[router.RetryRequest, task.Task]("retry")
	Resolve     = define[router.Order, task.Task]("resolve")
	SteerLeaf   = define[router.LeafRequest, task.Task]("steer_leaf")
	Rewind      = define[router.ChooseRequest, task.Task]("rewind")
	Choose      = define[router.ChooseRequest, task.Task]("choose")
	Land        = define[router.LandRequest, task.Task]("land")
	PullRequest = define[router.LandRequest, task.Task]("pr")
	Discard     = define[router.Ref, task.Task]("discard")
	Undo        = define[router.Ref, task.Task]("undo")
	TakeOver    = define[router.Ref, task.Task]("take_over")
	// Open is TakeOver, and then opens the tree in the user's editor.
	Open = define[router.Ref, task.Task]("open")
)

// Setting up and keeping up.
var (
	Repositories = define[None, []string]("repositories")
	Repository   = define[router.RepoRequest, router.Repository]("repository")
	Files        = define[router.FilesRequest, []string]("files")
	Trust        = define[router.TrustRequest, router.Trust]("trust")
	Init         = define[router.InitRequest, router.Initialized]("init")
	Settings     = define[router.RepoRequest, router.Settings]("settings")
	Configure    = define[router.ConfigureRequest, router.Settings]("configure")
	Doctor       = define[router.DoctorRequest, router.Diagnosis]("doctor")
	Stats        = define[router.StatsRequest, router.Stats]("stats")
	Forget       = define[None, None]("forget")
	Collect      = define[None, router.Collected]("gc")
	History      = Stream[None]{"history"}

	SetUpOutside   = define[router.OutsideRequest, run.Guide]("set_up_outside")
	OutsideStopped = define[router.OutsideRequest, []task.ID]("outside_stopped")
)

// The engine's own.
var (
	Status = define[None, EngineStatus]("status")
	Stop   = define[StopRequest, EngineStatus]("stop")
	// Presence says that the user is active at the window, which keeps the phone quiet for a while.
	Presence  = define[None, None]("presence")
	Autostart = define[AtLogin, AtLogin]("autostart")
	// Secrets, SetSecret and DeleteSecret return the names in the keyring. No operation returns a value.
	Secrets      = define[None, []string]("secrets")
	SetSecret    = define[Secret, []string]("set_secret")
	DeleteSecret = define[Secret, []string]("delete_secret")
)

// EngineStatus describes the running engine.
type EngineStatus struct {
	PID     int    `json:"pid"`
	Version string `json:"version"`
	// Live counts the tasks that are under way or waiting.
	Live int    `json:"live"`
	Data string `json:"data"`
}

// StopRequest ends the engine. Live tasks are interrupted, with their work saved.
type StopRequest struct {
	// IfIdle refuses while a task is live.
	IfIdle bool `json:"if_idle,omitempty"`
}

// AtLogin says whether Troika starts at login. In a request, nil only asks.
type AtLogin struct {
	On *bool `json:"on,omitempty"`
}

// Secret is an entry of the keyring.
type Secret struct {
	Name  string `json:"name"`
	Value string `json:"value,omitempty"`
}
