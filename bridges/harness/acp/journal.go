package acp

import (
	"bufio"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"troika/bridges/harness"
	"troika/router/cost"
)

// Journal gives take what a session has recorded since the last call. It may repeat
// a Record that has an ID. The protocol has no exact count of tokens and no word
// for a retry, but every vendor logs both.
type Journal func(session string, take func(Record))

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
	logs := map[string]*growingFile{}
	return func(session string, take func(Record)) {
		fill := strings.NewReplacer("{session}", session, "{short}", session[:min(8, len(session))])
		for _, pattern := range patterns {
			names, _ := fs.Glob(os.DirFS(dir), fill.Replace(pattern))
			for _, name := range names {
				if logs[name] == nil {
					logs[name] = &growingFile{path: filepath.Join(dir, name)}
				}
				logs[name].readOn(func(line []byte) {
					if record, ok := parse(line); ok {
						take(record)
					}
				})
			}
		}
	}
}

// maxRecord bounds a journal's line. One may hold a whole reply beside its usage.
const maxRecord = 16 << 20

// growingFile is a log that another program appends to.
type growingFile struct {
	path string
	// offset is where the next line starts, and size how long the file was at the last look.
	offset, size int64
}

// readOn gives take each whole line that has been added, unless it is past maxRecord.
func (g *growingFile) readOn(take func(line []byte)) {
	info, err := os.Stat(g.path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == g.size || info.Size() < g.offset {
		return
	}
	file, err := os.Open(g.path)
	if err != nil {
		return
	}
	defer file.Close()
	g.size = info.Size()
	added := bufio.NewReader(io.NewSectionReader(file, g.offset, g.size-g.offset))
	for {
		line, size, err := harness.ReadLine(added, maxRecord)
		if err != nil {
			return
		}
		if g.offset += size; size <= maxRecord {
			take(line)
		}
	}
}
