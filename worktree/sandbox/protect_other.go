//go:build !linux

package sandbox

// DropPlaceholders has nothing to do: only bubblewrap needs placeholders.
func DropPlaceholders(Policy) {}
