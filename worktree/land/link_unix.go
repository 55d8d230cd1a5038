//go:build !windows

package land

import "os"

func link(from, to string) error { return os.Symlink(from, to) }
