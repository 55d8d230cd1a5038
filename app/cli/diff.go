package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"troika/app/api"
	"troika/router"
	"troika/worktree/diff"
	"troika/worktree/sandbox"
)

// largestJSONPatch bounds a patch that is held whole, to be printed as one string.
const largestJSONPatch = 64 << 20

const noChange = "No change is saved."

func (a *app) diffCommand() *cobra.Command {
	var request router.ChangesRequest
	var stat bool
	cmd := a.taskCommand("diff [ID]", "Show a task's change; to a pipe, as a patch that `git apply` takes", func(ctx context.Context, ref router.Ref, _ []string) error {
		switch request.Ref = ref; {
		case stat:
			_, err := report(ctx, a, api.Changes, request, a.printFiles)
			return err
		case a.json:
			return a.printPatchAsJSON(ctx, request)
		case a.screen:
			return a.paged(func(out *console) error { return a.printPatch(ctx, out, request, 0) })
		}
		return api.Copy(ctx, a.client, api.Patch, router.PatchRequest{ChangesRequest: request}, a.out)
	})
	cmd.Flags().BoolVar(&stat, "stat", false, "list the changed files only")
	cmd.Flags().IntVar(&request.Attempt, "attempt", 0, "show the work of attempt `N`")
	return cmd
}

func (a *app) printFiles(changes router.Changes) {
	if len(changes.Files) == 0 {
		a.println(noChange)
		return
	}
	var rows [][]cell
	for _, file := range changes.Files {
		lines, name := fmt.Sprintf("+%d -%d", file.Added, file.Removed), file.Path
		if file.Binary {
			lines = "binary"
		}
		if file.Status == diff.Renamed {
			name = file.OldPath + " → " + name
		}
		rows = append(rows, []cell{{text: string(file.Status)}, {text: lines}, {text: name}})
	}
	a.printTable([]string{"STATUS", "LINES", "FILE"}, rows)
}

func (a *app) printPatchAsJSON(ctx context.Context, request router.ChangesRequest) error {
	changes, err := api.Call(ctx, a.client, api.Changes, request)
	if err != nil {
		return err
	}
	stream := openStream(ctx, a, api.Patch, router.PatchRequest{ChangesRequest: request})
	defer stream.Close()
	patch, err := io.ReadAll(io.LimitReader(stream, largestJSONPatch+1))
	if err != nil {
		return err
	}
	if len(patch) > largestJSONPatch {
		return router.Errorf(router.Invalid, "the patch is over %d MiB, too large for --json; send `troika diff` to a file, or add --stat", largestJSONPatch>>20)
	}
	printed := struct {
		router.Changes
		Patch  *string `json:"patch"`
		Base64 []byte  `json:"patch_base64,omitempty"`
	}{Changes: changes, Base64: patch}
	// As a JSON string, a patch in another encoding would still apply, and spoil the files.
	if utf8.Valid(patch) {
		printed.Patch, printed.Base64 = new(string(patch)), nil
	}
	a.printJSON(printed)
	return nil
}

// printPatch shows a change to a person: coloured, without binary data, and cut after most lines unless that is 0.
func (a *app) printPatch(ctx context.Context, out *console, request router.ChangesRequest, most int) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	patch := openStream(ctx, a, api.Patch, router.PatchRequest{ChangesRequest: request, Text: true})
	defer patch.Close()
	lines := bufio.NewReader(patch)
	for shown := 0; most == 0 || shown < most; {
		line, err := lines.ReadString('\n')
		if errors.Is(err, io.EOF) {
			if shown == 0 {
				out.println(noChange)
			}
			return nil
		} else if err != nil {
			return err
		}
		switch {
		case strings.HasPrefix(line, "index "):
			continue
		case strings.HasPrefix(line, "Binary files "):
			line = "(a binary file)"
		}
		if _, err := fmt.Fprintln(out.writer(), out.paintPatchLine(line)); err != nil {
			return nil // the reader has left the pager
		}
		shown++
	}
	out.println(out.paint(yellow, "There is more: `troika diff "+short(request.ID)+"` shows it all."))
	return nil
}

// paged runs show into the user's pager, or straight to the terminal when there is none.
func (a *app) paged(show func(*console) error) error {
	pager := os.Getenv("PAGER")
	if _, err := exec.LookPath("less"); err != nil && pager == "" {
		return show(a.console)
	}
	shell := sandbox.Shell(a.caller.Env, cmp.Or(pager, "less"))
	cmd := exec.Command(shell.Path, shell.Args...)
	cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdout, os.Stderr, append(os.Environ(), "LESS="+cmp.Or(os.Getenv("LESS"), "FRX"))
	input, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	err = show(&console{out: input, colour: a.colour})
	_ = input.Close() // the pager may have gone first
	return errors.Join(err, cmd.Wait())
}

func (c *console) paintPatchLine(line string) string {
	var s style
	switch line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"); {
	case strings.HasPrefix(line, "diff "):
		s = bold
	case strings.HasPrefix(line, "@@"):
		s = cyan
	case strings.HasPrefix(line, "+"):
		s = green
	case strings.HasPrefix(line, "-"):
		s = red
	}
	return c.paint(s, line)
}
