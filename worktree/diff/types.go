// Package diff shows what differs between two revisions in a store.
package diff

// Status is what happened to a file.
type Status string

// The statuses of a changed file.
const (
	Added    Status = "added"
	Deleted  Status = "deleted"
	Modified Status = "modified"
	Renamed  Status = "renamed"
)

// Role is what a file is for, where that changes how it should be reviewed.
type Role string

// The roles of a file.
const (
	Source Role = "source"
	Test   Role = "test"
	CI     Role = "ci"
	Lock   Role = "lock"
	Image  Role = "image"
)

// File is one changed file, without its content.
type File struct {
	Path    string `json:"path"`
	OldPath string `json:"old_path,omitempty"`
	Status  Status `json:"status"`
	Role    Role   `json:"role"`
	OldMode string `json:"old_mode,omitempty"`
	NewMode string `json:"new_mode,omitempty"`
	OldBlob string `json:"old_blob,omitempty"`
	NewBlob string `json:"new_blob,omitempty"`
	Binary  bool   `json:"binary"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
}

// Stat sums up a list of changed files.
type Stat struct {
	Files   int  `json:"files"`
	Added   int  `json:"added"`
	Removed int  `json:"removed"`
	Tests   bool `json:"tests"`
	CI      bool `json:"ci"`
}

// Content is the hunks of one changed file.
type Content struct {
	Path  string `json:"path"`
	Hunks []Hunk `json:"hunks"`
	// NewLines is the length of the new file, which bounds the context below the last hunk.
	NewLines int `json:"new_lines"`
	// TooLarge says that the file is past the limit for display. Its patch is still exact.
	TooLarge bool `json:"too_large"`
}

// Hunk is a run of changed lines with three lines of context.
type Hunk struct {
	OldStart int    `json:"old_start"`
	NewStart int    `json:"new_start"`
	Section  string `json:"section,omitempty"`
	Lines    []Line `json:"lines"`
}

// Line is one line of a hunk, without its final line feed.
type Line struct {
	// Op is "+", "-" or " ".
	Op   string `json:"op"`
	Text string `json:"text"`
	// Marks are the changed words, as start and end offsets in UTF-16 units.
	Marks     [][2]int `json:"marks,omitempty"`
	NoNewline bool     `json:"no_newline,omitempty"`
}

// Pick chooses a file or folder of a change, or only some of a file's hunks.
type Pick struct {
	Path string `json:"path"`
	// File says that Path is one file, even where a folder has its name before or after the change.
	File bool `json:"file,omitempty"`
	// Hunks are indexes into Content.Hunks. None means the whole file.
	Hunks []int `json:"hunks,omitempty"`
}
