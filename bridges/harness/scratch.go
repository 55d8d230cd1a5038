package harness

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// WriteScratch puts a private file in a run's scratch folder and returns its path.
// content is bytes, or a value to write as JSON. A harness may have had the folder
// already, so no link in it is followed out.
func WriteScratch(scratch, name string, content any) (path string, err error) {
	data, ok := content.([]byte)
	if !ok {
		if data, err = json.Marshal(content); err != nil {
			return "", fmt.Errorf("write %s: %w", name, err)
		}
	}
	root, err := os.OpenRoot(scratch)
	if err != nil {
		return "", fmt.Errorf("write %s: %w", name, err)
	}
	defer root.Close()
	if err := errors.Join(root.MkdirAll(filepath.Dir(name), 0o700), root.RemoveAll(name), root.WriteFile(name, data, 0o600)); err != nil {
		return "", fmt.Errorf("write %s: %w", name, err)
	}
	return filepath.Join(scratch, name), nil
}
