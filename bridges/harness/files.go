package harness

import (
	"encoding/base64"
	"encoding/json"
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
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return settings
	}
	content, _ := os.ReadFile(path)
	if text, err := config.Text(content); err == nil {
		_ = decode([]byte(text), &settings)
	}
	return settings
}

// PrivateJSON writes value to a new owner-only file in dir, for what must stay
// off a command line. The name is random, so nothing can be waiting there.
func PrivateJSON(dir string, value any) (path string, err error) {
	file, err := os.CreateTemp(dir, "*.json")
	if err != nil {
		return "", err
	}
	defer file.Close()
	return file.Name(), json.NewEncoder(file).Encode(value)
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
