//go:build unix

package cli

func enableEscapes() bool { return true }
