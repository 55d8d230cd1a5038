package home

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Sibling finds the other of Troika's two programs, which are installed side by side.
func Sibling(name string) (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return "", err
	}
	program, err := exec.LookPath(filepath.Join(filepath.Dir(self), name))
	if err != nil {
		return "", fmt.Errorf("%s is missing from %s; install both of Troika's programs there", name, filepath.Dir(self))
	}
	return program, nil
}

// User names the person at this machine, for the log of answers.
func User() string { return cmp.Or(os.Getenv("USER"), os.Getenv("USERNAME"), "user") }
