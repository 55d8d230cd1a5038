// Package engine is the one process per user that owns every task. It wires the
// router to the harnesses and the machine, and serves the API.
package engine

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"troika/app/api"
	"troika/app/home"
	"troika/bridges/chat"
	"troika/bridges/host"
	"troika/credentials/environ"
	"troika/router"
	"troika/worktree/sandbox"
)

const (
	// idleExit is how long an engine with no task, client or paired chat stays.
	idleExit = 15 * time.Minute
	// settleAfter is the quiet after which freed memory goes back to the system.
	settleAfter = 5 * time.Second
	// lockLimit is how long another engine gets to start or stop. It ends before the client gives up, which can then say why.
	lockLimit = api.StartLimit - 10*time.Second
	// longestSocket fits every system's limit on the path of a Unix socket.
	longestSocket = 100
)

// engine is the running process.
type engine struct {
	home     home.Home
	token    string
	service  *router.Service
	chats    *chat.Hub
	loginEnv func() environ.Env
	quit     context.CancelFunc
	// requests counts the calls in flight. An open window always has one.
	requests atomic.Int64
	// present is when the user was last active at the window, in Unix milliseconds.
	present atomic.Int64
}

// Serve runs the engine until ctx ends, it is told to stop, or it has long been idle.
// It calls started once clients can reach it.
func Serve(ctx context.Context, at home.Home, started func(api.EngineStatus)) error {
	if err := os.MkdirAll(at.Data, 0o700); err != nil {
		return err
	}
	lock, err := acquire(ctx, at)
	if err != nil {
		return err
	}
	defer lock.Close()
	go sandbox.Available()

	ctx, quit := context.WithCancel(ctx)
	defer quit()
	e := &engine{home: at, token: rand.Text(), quit: quit, loginEnv: sync.OnceValue(func() environ.Env { return host.LoginEnv(ctx) })}
	socket, removeSocket, err := socketPath(at)
	if err != nil {
		return err
	}
	defer removeSocket()
	if e.service, err = router.Open(routerOptions(at, filepath.Dir(socket))); err != nil {
		return err
	}
	if err := e.service.Recover(ctx, router.Caller{Env: os.Environ()}); err != nil {
		slog.Error("recover", "error", err)
	}
	if err := e.service.Continue(ctx, e.loginEnv); err != nil {
		slog.Error("continue tasks", "error", err)
	}
	return e.listen(ctx, socket, started)
}

// acquire takes the engine's lock, waiting out an engine that is starting or stopping.
func acquire(ctx context.Context, at home.Home) (*flock.Flock, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, lockLimit, fmt.Errorf("another engine holds %s and does not answer; end that process", at.Lock()))
	defer cancel()
	lock := flock.New(at.Lock())
	for {
		if locked, err := lock.TryLock(); locked || err != nil {
			return lock, err
		}
		if other, running := api.Reach(at); running {
			return nil, fmt.Errorf("an engine is already running, as process %d", other.PID)
		}
		if err := host.Sleep(ctx, 10*time.Millisecond); err != nil {
			return nil, err
		}
	}
}

// socketPath returns a short path in a folder that only the user can enter. One in
// the data folder is left for the next engine to clear.
func socketPath(at home.Home) (path string, remove func(), err error) {
	dir := filepath.Join(at.Data, "run")
	if len(dir)+len("/engine") <= longestSocket {
		return filepath.Join(dir, "engine"), func() {}, errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700))
	}
	temp := "/tmp" // TMPDIR can be long too
	if runtime.GOOS == "windows" {
		temp = os.TempDir()
	}
	dir, err = os.MkdirTemp(temp, "troika")
	return filepath.Join(dir, "engine"), func() { _ = os.RemoveAll(dir) }, err
}

// listen serves until ctx ends, then saves every live task before it lets go of its clients.
func (e *engine) listen(ctx context.Context, socket string, started func(api.EngineStatus)) error {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket})
	if err == nil {
		listener.SetUnlinkOnClose(false) // see withdraw
		err = e.publish(socket)
	}
	if err != nil {
		return errors.Join(err, e.service.Close())
	}
	e.chats = e.startChats(ctx)
	server := &http.Server{Handler: e.counting(e.operations()), ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // it ends when the listener is closed
	slog.Info("engine started", "pid", os.Getpid(), "version", api.Version)
	started(e.status())
	<-ctx.Done()

	e.withdraw()
	err = listener.Close()
	e.service.Interrupt()
	// Those who wait for a task now get its last state. Watchers never end by themselves.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 200*time.Millisecond)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close() // the listener is closed already
	}
	e.chats.Wait()
	return errors.Join(err, e.service.Close())
}

func (e *engine) publish(socket string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	contact, err := json.Marshal(api.Contact{Socket: socket, Token: e.token, PID: os.Getpid(), Version: api.Version, Built: api.BuiltAt(program)})
	if err != nil {
		return err
	}
	return os.WriteFile(e.home.Contact(), contact, 0o600)
}

// withdraw removes this engine's contact. If the data folder was deleted and made
// again, the contact and the socket there are another engine's, and must stay.
func (e *engine) withdraw() {
	if contact, err := api.ReadContact(e.home); err == nil && contact.Token == e.token {
		_ = os.Remove(e.home.Contact()) // clients also see through a contact that is left behind
	}
}

// counting notes each call, and ends the engine once nothing has needed it for a while.
func (e *engine) counting(next http.Handler) http.Handler {
	var idle *time.Timer
	idle = time.AfterFunc(idleExit, func() {
		if idle.Reset(idleExit); !e.needed() {
			e.quit()
		}
	})
	settle := time.AfterFunc(settleAfter, e.settle)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e.requests.Add(1)
		defer func() {
			e.requests.Add(-1)
			idle.Reset(idleExit)
			settle.Reset(settleAfter)
		}()
		next.ServeHTTP(w, r)
	})
}

// settle gives back the memory that the last work used.
func (e *engine) settle() {
	e.service.Store().Shrink()
	runtime.GC() // a sync.Pool lets go only at the second collection
	debug.FreeOSMemory()
}

func (e *engine) needed() bool {
	return e.requests.Load() > 0 || e.service.Live() > 0 || e.chats.Paired()
}
