package acp

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"troika/router/cost"
)

// Journal returns what a session has recorded. It may repeat a Record that has an ID.
// The protocol has no exact count of tokens and no word for a retry, but every
// vendor logs both.
type Journal func(session string) []Record

// Record is one model reply, or with a Fault one failed request.
type Record struct {
	ID string
	// Model is empty for the run's own.
	Model  string
	Tokens cost.Tokens
	USD    float64
	Fault  *Fault
}

// Fault is a model request that failed.
type Fault struct {
	// Status is 0 where the agent does not say.
	Status int
	Text   string
	// Delay is how long the agent means to wait before it tries again.
	Delay time.Duration
	// Final says that the agent gave up, whatever it goes on to report.
	Final bool
}

// Tail is the Journal of growing files under dir, a line a record. In a pattern,
// {session} is the session's id and {short} its first eight characters.
func Tail(dir string, parse func(line []byte) (Record, bool), patterns ...string) Journal {
	offsets := map[string]int64{}
	return func(session string) (records []Record) {
		fill := strings.NewReplacer("{session}", session, "{short}", session[:min(8, len(session))])
		for _, pattern := range patterns {
			names, _ := fs.Glob(os.DirFS(dir), fill.Replace(pattern))
			for _, name := range names {
				added := linesAfter(filepath.Join(dir, name), offsets[name])
				offsets[name] += int64(len(added))
				for line := range bytes.Lines(added) {
					if record, ok := parse(line); ok {
						records = append(records, record)
					}
				}
			}
		}
		return records
	}
}

// linesAfter returns the whole lines that follow offset.
func linesAfter(path string, offset int64) []byte {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() <= offset {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	added, _ := io.ReadAll(io.NewSectionReader(file, offset, info.Size()-offset))
	return added[:bytes.LastIndexByte(added, '\n')+1]
}
