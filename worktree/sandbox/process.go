package sandbox

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

const (
	stderrKept = 64 << 10
	// stopGrace is how long an interrupted program has to end by itself.
	stopGrace = 2 * time.Second
)

// Process is a started program with all its descendants.
type Process struct {
	stdin          *os.File
	stdout, stderr *output
	// childEnds are the program's ends of the three pipes, closed here once it has them.
	childEnds []*os.File
	tail      tail
	tailRead  chan struct{}

	interrupt, kill func()
	stopping        sync.Once
	done            chan struct{}
	code            int
}

// newProcess connects cmd to real pipes, so that waiting for it never waits for a reader.
func newProcess(cmd *exec.Cmd, merge bool) (*Process, error) {
	readers, writers, err := pipes(3)
	if err != nil {
		return nil, err
	}
	p := &Process{
		stdin: writers[0], stdout: &output{file: readers[1]}, stderr: &output{file: readers[2]},
		childEnds: []*os.File{readers[0], writers[1], writers[2]},
		tailRead:  make(chan struct{}), done: make(chan struct{}),
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = readers[0], writers[1], writers[2]
	if merge {
		cmd.Stderr = writers[1]
	}
	go func() {
		defer close(p.tailRead)
		_, _ = io.Copy(&p.tail, p.stderr)
	}()
	return p, nil
}

// finish records that nothing is left running.
func (p *Process) finish(code int) {
	closeAll(p.childEnds...)
	p.stdin.Close()
	p.stdout.end()
	p.stderr.end()
	<-p.tailRead
	p.code = code
	close(p.done)
}

// failure is the error of a confinement that ended before its program began.
func (p *Process) failure() error {
	p.Stop()
	merged, _ := io.ReadAll(p.stdout)
	if said := strings.TrimSpace(string(merged) + p.Stderr()); said != "" {
		return errors.New(said)
	}
	return errors.New("the sandbox ended before the program began")
}

// Stdin is the program's input. Closing it gives the program an end of file.
func (p *Process) Stdin() io.WriteCloser { return p.stdin }

// Stdout ends when the program has exited, even if a descendant held it open.
func (p *Process) Stdout() io.Reader { return p.stdout }

// Stderr returns the last 64 KiB written there.
func (p *Process) Stderr() string { return p.tail.String() }

// Wait returns the exit code once the program and its descendants are gone.
// A program ended by a signal gives 128 plus the signal's number.
func (p *Process) Wait() int {
	<-p.done
	return p.code
}

// Stop interrupts, then kills, and returns when nothing is left. It may be repeated.
func (p *Process) Stop() {
	p.stopping.Do(func() {
		select {
		case <-p.done:
			return
		default:
		}
		p.interrupt()
		p.stdin.Close()
		select {
		case <-p.done:
		case <-time.After(stopGrace):
			p.kill()
		}
	})
	<-p.done
}

// output reads a pipe up to its end, or up to what it holds once the program is gone.
type output struct{ file *os.File }

func (o *output) end() { _ = o.file.SetReadDeadline(time.Unix(0, 1)) }

func (o *output) Read(buffer []byte) (int, error) {
	n, err := o.file.Read(buffer)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		if n = readWaiting(o.file, buffer); n > 0 {
			return n, nil
		}
	}
	if err != nil {
		o.file.Close()
		return n, io.EOF
	}
	return n, nil
}

// tail keeps the end of a stream.
type tail struct {
	mutex sync.Mutex
	data  []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.data = append(t.data, data...)
	t.data = t.data[max(0, len(t.data)-stderrKept):]
	return len(data), nil
}

func (t *tail) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return strings.ToValidUTF8(string(t.data), "\uFFFD")
}

func pipes(count int) (readers, writers []*os.File, err error) {
	for range count {
		reader, writer, err := os.Pipe()
		if err != nil {
			closeAll(append(readers, writers...)...)
			return nil, nil, err
		}
		readers, writers = append(readers, reader), append(writers, writer)
	}
	return readers, writers, nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		file.Close()
	}
}
