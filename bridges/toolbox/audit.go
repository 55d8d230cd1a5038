package toolbox

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"troika/bridges/harness"
)

// AuditFile, in the folder of records, has a line of JSON for each call.
const AuditFile = "audit.jsonl"

// auditEntry holds sizes, never arguments or results.
type auditEntry struct {
	Time       time.Time `json:"time"`
	Task       string    `json:"task,omitempty"`
	Tool       string    `json:"tool"`
	InputBytes int       `json:"input_bytes"`
	// OutputBytes is the tool's whole text, and ReturnedBytes what the model got of it.
	OutputBytes   int    `json:"output_bytes"`
	ReturnedBytes int    `json:"returned_bytes"`
	Millis        int64  `json:"ms"`
	Failed        bool   `json:"failed,omitempty"`
	Script        string `json:"script,omitempty"`
}

// audit appends in one write, so that calls and clients can share the file.
func (b *Box) audit(entry auditEntry) error {
	if err := os.MkdirAll(b.Records, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(b.Records, AuditFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	entry.Tool = b.Secrets.Mask(entry.Tool)
	_, err = file.WriteString(harness.Compact(entry) + "\n")
	return errors.Join(err, file.Close())
}
