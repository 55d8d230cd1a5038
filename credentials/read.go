package credentials

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"troika/credentials/environ"
)

// MaxSecretSize is the most bytes that a secret may have.
const MaxSecretSize = 64 << 10

// Read returns the secret without surrounding white space. An error never holds the secret.
func (s Source) Read(ctx context.Context, env environ.Env) (string, error) {
	given := slices.DeleteFunc([]string{s.FromEnv, s.FromFile, s.FromKeyring, s.From1Password}, func(field string) bool { return field == "" })
	switch {
	case len(given) != 1:
		return "", errors.New("a credential takes exactly one of from_env, from_file, from_keyring and from_1password")
	case s.FromEnv != "":
		return readVariable(env, s.FromEnv)
	case s.FromFile != "":
		return readFile(env.ExpandHome(s.FromFile))
	case s.FromKeyring != "":
		return readKeyring(ctx, s.FromKeyring)
	}
	return read1Password(ctx, env, s.From1Password)
}

func readVariable(env environ.Env, name string) (string, error) {
	if value := trim(env.Get(name)); value != "" {
		return value, nil
	}
	// People paste the key itself where its variable's name belongs.
	return "", fmt.Errorf("the variable %s is not set; export it, or keep the secret in the keyring with `troika secret set`", new(Masker).Mask(name))
}

func readFile(path string) (string, error) {
	if !filepath.IsAbs(path) {
		return "", fmt.Errorf("from_file %s is relative; give a full path, or one that starts with ~/", path)
	}
	// Opening a pipe would wait for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a file; from_file names a file that holds only the secret", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("read the secret's file: %w", err)
	}
	defer file.Close()
	secret, err := ReadSecret(file)
	if err != nil {
		return "", fmt.Errorf("read %s: %w", path, err)
	}
	return secret, nil
}

// ReadSecret reads a secret as people save or pipe one: with or without a byte
// order mark, in UTF-8 or UTF-16, and with any line ending.
func ReadSecret(r io.Reader) (string, error) {
	decoded := transform.NewReader(r, encoding.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(decoded, MaxSecretSize+1))
	if err != nil {
		return "", err
	}
	if len(data) > MaxSecretSize {
		return "", errTooLarge
	}
	secret := trim(strings.ReplaceAll(string(data), "\r\n", "\n"))
	return secret, checkSecret(secret)
}

// trim also drops the invisible marks that come along with a key copied from a page.
func trim(secret string) string {
	return strings.TrimFunc(secret, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}

var errTooLarge = errors.New("the secret is larger than 64 KiB; give only the key itself")

func checkSecret(secret string) error {
	switch {
	case secret == "":
		return errors.New("the secret is empty")
	case len(secret) > MaxSecretSize:
		return errTooLarge
	case strings.ContainsRune(secret, 0) || !utf8.ValidString(secret):
		return errors.New("the secret is not text; save it as UTF-8")
	}
	return nil
}

func read1Password(ctx context.Context, env environ.Env, reference string) (string, error) {
	if !strings.HasPrefix(reference, "op://") {
		return "", errors.New("from_1password takes a secret reference, such as op://vault/item/field")
	}
	program, err := env.LookPath("op")
	if err != nil {
		return "", errors.New("the 1Password command line, op, is not on PATH; install it, or use another source")
	}
	ctx, cancel := context.WithTimeout(ctx, unlockTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "read", "--no-newline", reference)
	var complaint bytes.Buffer
	cmd.Env, cmd.Stderr, cmd.WaitDelay = env.With(), &complaint, time.Second
	output, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return "", fmt.Errorf("1Password did not answer for %s; unlock it and try again: %w", reference, ctx.Err())
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return "", fmt.Errorf("1Password could not read %s: %s (%w)", reference, strings.Join(strings.Fields(complaint.String()), " "), err)
	}
	secret, err := ReadSecret(bytes.NewReader(output))
	if err != nil {
		return "", fmt.Errorf("read %s: %w", reference, err)
	}
	return secret, nil
}
