// Package memory keeps a repository's notes: small Markdown files that every
// harness is told of. A harness can only propose one, and the user accepts it.
package memory

import (
	"cmp"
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
	return shelf{filepath.Join(string(b), "notes"), ".md", "note", func(content []byte, note *Note) error {
		text, err := config.Text(content) // the user may have edited the file
		note.Text = visible(text)
		return cmp.Or(err, checkSize(len(note.Text)))
	}}
}

func (b Book) proposals() shelf {
	return shelf{filepath.Join(string(b), "proposed"), ".json", "proposal", func(content []byte, note *Note) error {
		return json.Unmarshal(content, note)
	}}
}

// Notes returns the accepted notes, by name. The error names each file that was edited into
// something that is no note; the others are still returned.
func (b Book) Notes() ([]Note, error) { return b.notes().list() }

// Proposals returns those that wait for the user, by name.
func (b Book) Proposals() ([]Note, error) {
	proposals, err := b.proposals().list()
	if proposals != nil {
		return proposals, nil // one that cannot be read is still being written
	}
	return nil, err
}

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
	// JSON may take six bytes for one.
	if !info.Mode().IsRegular() || info.Size() > 8*LargestNote {
		return Note{}, fmt.Errorf("%s is not a file of at most %d bytes; shorten it or move it away", path, LargestNote)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return Note{}, s.explain(name, err)
	}
	note := Note{Name: s.nameOf(path), Changed: info.ModTime()}
	if err := s.decode(content, &note); err != nil {
		return Note{}, fmt.Errorf("%s: %w", path, err)
	}
	return note, nil
}

// list passes over an editor's own files, and returns nil only when the folder cannot be read.
func (s shelf) list() ([]Note, error) {
	entries, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	notes := []Note{}
	var faults []error
	for _, entry := range entries {
		name, ours := strings.CutSuffix(entry.Name(), s.extension)
		if !ours || strings.IndexAny(entry.Name(), ".~") == 0 {
			continue
		}
		switch note, err := s.read(name); {
		case err == nil && note.Text != "":
			notes = append(notes, note)
		case errors.Is(err, ErrNotFound) && name != Name(name):
			faults = append(faults, fmt.Errorf("%s is not named as a note is; rename it to %s", filepath.Join(s.dir, entry.Name()), Name(name)+s.extension))
		case !errors.Is(err, ErrNotFound):
			faults = append(faults, err)
		}
	}
	return notes, errors.Join(faults...)
}

func (s shelf) remove(name string) error {
	path, err := s.path(name)
	if err != nil {
		return err
	}
	return s.explain(name, os.Remove(path))
}
