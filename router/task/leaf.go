package task

// LeafState is where one leaf of a plan stands.
type LeafState string

// The states of a leaf.
const (
	LeafPending LeafState = "pending"
	LeafReady   LeafState = "ready"
	LeafRunning LeafState = "running"
	LeafDone    LeafState = "done"
	LeafFailed  LeafState = "failed"
	LeafPaused  LeafState = "paused"
	LeafSkipped LeafState = "skipped"
)

// Leaf is one step of a plan.
type Leaf struct {
	ID    string    `json:"id"`
	State LeafState `json:"state"`
	Title string    `json:"title"`
	Needs []string  `json:"needs,omitempty"`
	// Task holds the leaf's attempts and timeline, once it has started.
	Task    ID     `json:"task,omitempty"`
	Adapter string `json:"adapter,omitempty"`
	Summary string `json:"summary,omitempty"`
	Error   string `json:"error,omitempty"`
}
