package credentials

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/zalando/go-keyring"
)

const (
	service = "troika"
	// The keyrings cannot be listed through one interface, so the names are an entry of their own.
	indexService, indexEntry = "troika-index", "names"
	longestName              = 100
	// unlockTimeout leaves a person time to answer an unlock prompt.
	unlockTimeout = 2 * time.Minute
)

// ErrNotFound means that the keyring works and holds no secret of that name.
var ErrNotFound = errors.New("no such secret in the keyring")

var indexMutex sync.Mutex

// Set stores a secret in the OS keyring. Without a keyring it fails, and writes nothing elsewhere.
func Set(name, value string) error {
	value = trim(value)
	if err := errors.Join(checkName(name), checkSecret(value)); err != nil {
		return err
	}
	if err := keyring.Set(service, name, value); err != nil {
		return keyringError(name, err)
	}
	return updateIndex(name, true)
}

// Delete removes a secret from the OS keyring.
func Delete(name string) error {
	err := keyringError(name, keyring.Delete(service, name))
	if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	return errors.Join(err, updateIndex(name, false))
}

// Names lists the secrets that Set has stored, sorted.
func Names() ([]string, error) {
	index, err := keyring.Get(indexService, indexEntry)
	if err != nil && !errors.Is(err, keyring.ErrNotFound) {
		return nil, keyringError(indexEntry, err)
	}
	return strings.Fields(index), nil
}

func updateIndex(name string, present bool) error {
	indexMutex.Lock()
	defer indexMutex.Unlock()
	names, err := Names()
	at, listed := slices.BinarySearch(names, name)
	switch {
	case err != nil || listed == present:
		return err
	case present:
		names = slices.Insert(names, at, name)
	default:
		names = slices.Delete(names, at, at+1)
	}
	if len(names) == 0 {
		return keyringError(indexEntry, keyring.Delete(indexService, indexEntry))
	}
	return keyringError(indexEntry, keyring.Set(indexService, indexEntry, strings.Join(names, "\n")))
}

func readKeyring(ctx context.Context, name string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, unlockTimeout)
	defer cancel()
	var secret string
	answered := make(chan error, 1)
	go func() {
		var err error
		secret, err = keyring.Get(service, name)
		answered <- err
	}()
	select {
	case err := <-answered:
		if errors.Is(err, keyring.ErrNotFound) {
			return "", fmt.Errorf("%w: %s; store it with `troika secret set %[2]s`", ErrNotFound, name)
		}
		return secret, keyringError(name, err)
	case <-ctx.Done():
		return "", fmt.Errorf("the keyring did not answer for %s; unlock it and try again: %w", name, ctx.Err())
	}
}

func checkName(name string) error {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-/:@", r)
	}
	if name == "" || len(name) > longestName || strings.ContainsFunc(name, odd) {
		return errors.New("a secret's name is 1 to 100 bytes of letters, digits and . _ - / : @")
	}
	return nil
}

func keyringError(name string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, keyring.ErrNotFound):
		return fmt.Errorf("%w: %s", ErrNotFound, name)
	case errors.Is(err, keyring.ErrSetDataTooBig):
		return fmt.Errorf("%s is too large for this system's keyring; use from_file or from_1password", name)
	}
	return fmt.Errorf("the system keyring is locked or not running (%w); unlock it, run `troika stop` if the engine began outside your desktop session, or use from_env, from_file or from_1password", err)
}
