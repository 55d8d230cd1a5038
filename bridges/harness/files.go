package harness

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"troika/router/config"
)

// ReadSettings decodes one of a vendor's files. One that is missing or broken
// counts as empty: the vendor's program has its own word to say on that.
func ReadSettings[T any](path string, decode func([]byte, any) error) (settings T) {
	if text := readText(path); text != "" {
		_ = decode([]byte(text), &settings)
	}
	return settings
}

func readText(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	content, _ := os.ReadFile(path)
	text, _ := config.Text(content)
	return text
}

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

// Image reads a picture as base64.
func Image(path string) (mediaType, data string, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return "", "", err
	}
	if mediaType = http.DetectContentType(content); !strings.HasPrefix(mediaType, "image/") {
		return "", "", fmt.Errorf("%s is not a picture: attach a PNG, JPEG, GIF or WebP file", filepath.Base(path))
	}
	return mediaType, base64.StdEncoding.EncodeToString(content), nil
}

// Under joins each name to dir.
func Under(dir string, names ...string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}
