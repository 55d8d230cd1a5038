package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"troika/credentials"
	"troika/router"
	"troika/router/config"
)

// readWords returns the user's text: from the arguments, from a file, or with "-" from standard input.
func readWords(args []string, file string) (string, error) {
	if len(args) == 1 && args[0] == "-" && file == "" {
		args, file = nil, "-"
	}
	if file == "" {
		text := strings.Join(args, " ")
		if !utf8.ValidString(text) {
			return "", usageError("the text is not UTF-8; set your terminal to UTF-8, or use --file")
		}
		return text, nil
	}
	if len(args) > 0 {
		return "", usageError("the text is given twice; use the arguments or --file, not both")
	}
	data, err := readFile(file, router.MaxText)
	if err != nil {
		return "", err
	}
	text, err := config.Text(data)
	if err != nil {
		return "", usageError("%s: %v", file, err)
	}
	return text, nil
}

// readEditedPlan refuses an empty plan, which the engine would take for a yes to the conductor's.
func readEditedPlan(file string) (string, error) {
	plan, err := readWords(nil, file)
	if err == nil && strings.TrimSpace(plan) == "" {
		err = usageError("the plan is empty; write its leaves, or turn the conductor's down with `troika deny`")
	}
	return plan, err
}

// readFile reads a file that the user named, or standard input for "-", and refuses one past limit.
func readFile(path string, limit int64) ([]byte, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, unreadable(err)
		}
		defer file.Close()
	}
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return nil, unreadable(err)
	}
	if int64(len(data)) > limit {
		return nil, usageError("%s is over the limit of %d MiB; make it smaller, or put it in the repository and name it in the task", file.Name(), limit>>20)
	}
	return data, nil
}

// unreadable words the failure to read a file that the user named.
func unreadable(err error) error {
	if failed, ok := errors.AsType[*os.PathError](err); ok {
		return usageError("%s cannot be read (%v); check the path", failed.Path, failed.Err)
	}
	return err
}

// readSecret reads standard input, without echo when a person types it.
func (a *app) readSecret(name string) (secret string, err error) {
	switch input := int(os.Stdin.Fd()); {
	case !term.IsTerminal(input):
		secret, err = credentials.ReadSecret(os.Stdin)
	case a.json:
		err = errors.New("--json never prompts; pipe the secret to standard input")
	default:
		fmt.Fprintf(os.Stderr, "Value of %s (hidden): ", plain(name))
		var typed []byte
		typed, err = term.ReadPassword(input)
		fmt.Fprintln(os.Stderr)
		secret = strings.TrimSpace(string(typed))
	}
	if err != nil {
		return "", usageError("%v", err)
	}
	return secret, nil
}
