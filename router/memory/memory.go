// Package memory keeps a repository's notes: small Markdown files that every
// harness is told of. A harness can only propose one, and the user accepts it.
package memory

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"troika/router/config"
	"troika/worktree/atomicfile"
)

// MostProposals is how many may wait for the user at once.
const MostProposals = 50

// ErrNotFound is wrapped by the error for a name that has no note.
var ErrNotFound = errors.New("`troika memory` lists them")

// Note is an accepted note or a proposed one. Its first line is its summary.
type Note struct {
	Name    string    `json:"name"`
	Text    string    `json:"text"`
	Changed time.Time `json:"changed"`
	// By says who proposed it.
	By string `json:"by,omitempty"`
}

// Book is one repository's notes and proposals. It is a folder, outside the repository.
type Book string

// In returns the book in a repository's data folder.
func In(data string) Book { return Book(filepath.Join(data, "memory")) }

// Folder holds the accepted notes, and nothing else.
func (b Book) Folder() string { return b.notes().dir }

func (b Book) notes() shelf {
	return shelf{filepath.Join(string(b), "notes"), ".md", "note", func(content []byte, note *Note) (err error) {
		note.Text, err = config.Text(content) // the user may have edited the file
		note.Text = visible(note.Text)
		return err
	}}
}

func (b Book) proposals() shelf {
	return shelf{filepath.Join(string(b), "proposed"), ".json", "proposal", func(content []byte, note *Note) error {
		return json.Unmarshal(content, note)
	}}
}

// Notes returns the accepted notes, by name.
func (b Book) Notes() ([]Note, error) { return b.notes().list() }

// Proposals returns those that wait for the user, by name.
func (b Book) Proposals() ([]Note, error) { return b.proposals().list() }

// Note returns one accepted note.
func (b Book) Note(name string) (Note, error) { return b.notes().read(name) }

// Save writes a note of the user's own, or replaces one.
func (b Book) Save(name, text string) error {
	path, err := b.notes().path(name)
	if err != nil {
		return err
	}
	if text, err = clean(text); err != nil {
		return err
	}
	if err := os.MkdirAll(b.Folder(), 0o700); err != nil {
		return err
	}
	return atomicfile.WriteFile(path, []byte(text+"\n"), 0o600)
}

// Propose leaves a note for the user to judge. A proposal never changes, so what
// the user reads is what they accept.
func (b Book) Propose(name, text, by string) error {
	shelf := b.proposals()
	path, err := shelf.path(name)
	if err != nil {
		return err
	}
	if text, err = clean(text); err != nil {
		return err
	}
	if waiting, _ := os.ReadDir(shelf.dir); len(waiting) >= MostProposals {
		return fmt.Errorf("%d proposals wait for the user already; propose no more", len(waiting))
	}
	if err := os.MkdirAll(shelf.dir, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("a proposal named %s waits for the user already; use another name if this one says something new", name)
	} else if err != nil {
		return err
	}
	note := Note{Name: shelf.nameOf(path), Text: text, By: by, Changed: time.Now()}
	if err = errors.Join(json.NewEncoder(file).Encode(note), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// Accept turns a proposal into the note of its name. edited, if not empty, replaces its text.
func (b Book) Accept(name, edited string) error {
	proposal, err := b.proposals().read(name)
	if err != nil {
		return err
	}
	if edited != "" {
		proposal.Text = edited
	}
	if err := b.Save(name, proposal.Text); err != nil {
		return err
	}
	return b.Reject(name)
}

// Reject drops a proposal, and leaves a note of the same name as it is.
func (b Book) Reject(name string) error { return b.proposals().remove(name) }

// Delete removes an accepted note.
func (b Book) Delete(name string) error { return b.notes().remove(name) }

// shelf is a folder with a file for each note.
type shelf struct {
	dir, extension, noun string
	decode               func(content []byte, note *Note) error
}

func (s shelf) path(name string) (string, error) {
	name, err := cleanName(name)
	return filepath.Join(s.dir, name+s.extension), err
}

func (s shelf) nameOf(path string) string {
	return strings.TrimSuffix(filepath.Base(path), s.extension)
}

func (s shelf) explain(name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no %s named %s; %w", s.noun, name, ErrNotFound)
	}
	return err
}

func (s shelf) read(name string) (Note, error) {
	path, err := s.path(name)
	if err != nil {
		return Note{}, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return Note{}, s.explain(name, err)
	}
	content, err := os.ReadFile(path)
	note := Note{Name: s.nameOf(path), Changed: info.ModTime()}
	if err == nil {
		err = s.decode(content, &note)
	}
	return note, err
}

// list passes over what is no note, such as an editor's backup or a file that is half written.
func (s shelf) list() ([]Note, error) {
	entries, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	notes := []Note{}
	for _, entry := range entries {
		if note, err := s.read(s.nameOf(entry.Name())); err == nil && note.Text != "" && filepath.Ext(entry.Name()) == s.extension {
			notes = append(notes, note)
		}
	}
	return notes, nil
}

func (s shelf) remove(name string) error {
	path, err := s.path(name)
	if err != nil {
		return err
	}
	return s.explain(name, os.Remove(path))
}
