// Package ondisk answers small questions about a path. One that cannot be looked at is not there.
package ondisk

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// Exists reports whether anything has this name, even a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Resolves reports whether path leads to a file or folder, through any links.
func Resolves(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// URL writes an absolute path as a file: address. A Windows drive gets its leading slash.
func URL(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}
