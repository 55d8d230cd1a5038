// Package ondisk tells whether a path is there. One that cannot be looked at is not.
package ondisk

import "os"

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
