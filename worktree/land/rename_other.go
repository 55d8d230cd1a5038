//go:build !linux && !darwin

package land

// renameNew is a rename that fails with fs.ErrExist rather than replace a file.
func renameNew(from, to string) error { return renameIfFree(from, to) }
