package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"troika/app/api"
	"troika/bridges/host"
	"troika/router"
	"troika/router/config"
	"troika/router/memory"
)

type noteOp = api.Op[router.NoteRequest, router.Memory]

func (a *app) memoryCommand() *cobra.Command {
	list := func(cmd *cobra.Command, _ []string) error {
		_, err := report(cmd.Context(), a, api.Memory, router.RepoRequest{}, a.printMemory)
		return err
	}
	cmd := &cobra.Command{Use: "memory", Short: "Keep the notes that every harness gets on this repository", Args: noUnknownCommand, RunE: list}
	cmd.AddCommand(
		&cobra.Command{Use: "ls", Short: "List the notes, and the proposals that wait for you", Args: cobra.NoArgs, RunE: list},
		&cobra.Command{Use: "show NAME", Short: "Print a note", Args: cobra.ExactArgs(1), RunE: a.showNote},
		a.noteCommand("set NAME [TEXT | -]", "Write or replace a note", "Saved.", api.SaveNote),
		&cobra.Command{Use: "edit NAME", Short: "Change a note in your editor, or change a proposal and accept it", Args: cobra.ExactArgs(1), RunE: a.editNote},
		a.noteCommand("accept NAME [TEXT | -]", "Accept a proposal, as it is or with your own text", "Accepted.", api.AcceptNote),
		a.noteCommand("reject NAME", "Drop a proposal", "Rejected.", api.RejectNote),
		a.noteCommand("rm NAME", "Delete a note", "Deleted.", api.DeleteNote),
	)
	return cmd
}

func (a *app) noteCommand(use, short, done string, op noteOp) *cobra.Command {
	var file string
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(1), RunE: func(cmd *cobra.Command, args []string) error {
		text, err := readWords(args[1:], file)
		if err != nil {
			return err
		}
		return a.changeNote(cmd.Context(), op, args[0], text, done)
	}}
	if strings.Contains(use, "TEXT") {
		cmd.Args = cobra.MinimumNArgs(1)
		cmd.Flags().StringVarP(&file, "file", "f", "", "read the text from `FILE`")
	}
	return cmd
}

func (a *app) changeNote(ctx context.Context, op noteOp, name, text, done string) error {
	_, err := report(ctx, a, op, router.NoteRequest{Name: name, Text: text}, func(router.Memory) { a.println(done) })
	return err
}

// findNote returns the proposal of a name, or else the note.
func (a *app) findNote(ctx context.Context, name string) (note memory.Note, proposed bool, err error) {
	all, err := api.Call(ctx, a.client, api.Memory, router.RepoRequest{})
	if err != nil {
		return note, false, err
	}
	notes := slices.Concat(all.Proposals, all.Notes)
	i := slices.IndexFunc(notes, func(each memory.Note) bool { return each.Name == memory.Name(name) })
	if i < 0 && all.Fault != "" {
		return note, false, errors.New(all.Fault) // it may be the note that was meant, which an edit must not replace
	} else if i < 0 {
		return note, false, router.Errorf(router.NotFound, "there is no note named %s; %v", name, memory.ErrNotFound)
	}
	return notes[i], i < len(all.Proposals), nil
}

func (a *app) showNote(cmd *cobra.Command, args []string) error {
	note, _, err := a.findNote(cmd.Context(), args[0])
	if err == nil {
		emit(a, note, func(note memory.Note) { a.println(plain(note.Text)) })
	}
	return err
}

func (a *app) editNote(cmd *cobra.Command, args []string) error {
	if !a.interactive() {
		return usageError("there is no terminal for an editor; use `troika memory set %s TEXT`", args[0])
	}
	note, proposed, err := a.findNote(cmd.Context(), args[0])
	if err != nil && router.CodeOf(err) != router.NotFound {
		return err
	}
	return host.EditText(cmd.Context(), a.caller.Env, note.Text+"\n", func(saved []byte) error {
		text, err := config.Text(saved)
		switch {
		case err != nil:
			return err
		case strings.TrimSpace(text) == "" || strings.TrimSpace(text) == note.Text:
			a.println("Nothing was changed.")
			return nil
		case proposed:
			return a.changeNote(cmd.Context(), api.AcceptNote, args[0], text, "Accepted.")
		}
		return a.changeNote(cmd.Context(), api.SaveNote, args[0], text, "Saved.")
	})
}

// printMemory shows each proposal whole, since that is what accepting it would tell every harness.
func (a *app) printMemory(all router.Memory) {
	var rows [][]cell
	for _, note := range all.Notes {
		rows = append(rows, []cell{{note.Name, bold}, {text: note.Summary()}})
	}
	if len(rows) > 0 {
		a.printTable([]string{"NOTE", "SUMMARY"}, rows)
	} else {
		a.println("There are no notes on this repository. `troika memory set NAME TEXT` writes one.")
	}
	if all.Fault != "" {
		a.println(a.paint(yellow, plain(all.Fault)))
	}
	for _, proposal := range all.Proposals {
		heading := proposal.Name + ", proposed by " + oneLine(proposal.By)
		if slices.ContainsFunc(all.Notes, func(note memory.Note) bool { return note.Name == proposal.Name }) {
			heading += ", to replace the note"
		}
		a.printf("\n%s\n%s\n", a.paint(yellow, heading), strings.TrimRight(indent(plain(proposal.Text), "  "), "\n"))
	}
	if len(all.Proposals) > 0 {
		a.println(a.paint(dim, "\n`troika memory accept NAME`, `edit NAME` or `reject NAME` settles a proposal."))
	}
}
