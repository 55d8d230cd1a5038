// Package web serves the frontend to a browser on this machine, and passes its calls on to the engine.
package web

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"troika/app/api"
	"troika/frontend"
	"troika/router"
)

// unauthorized is the code of a call without the token.
const unauthorized router.Code = "unauthorized"

// Engine performs an operation by name. *api.Client is one.
type Engine interface {
	Raw(ctx context.Context, op string, params json.RawMessage) (json.RawMessage, error)
}

// Server is the frontend behind a token. Any program or page on this machine can
// reach loopback, harnesses included, so the token is all that keeps them out.
type Server struct {
	// Token lets a page call the engine for as long as the server runs.
	Token string
	// Ticket can be traded for Token once. It is for a browser's command line, which other programs can read.
	Ticket string

	ticketUsed atomic.Bool
	mux        http.ServeMux
}

// New returns a server for the built frontend, with a fresh token.
func New(assets fs.FS, engine Engine) *Server {
	s := &Server{Token: rand.Text(), Ticket: rand.Text()}
	s.mux.Handle("GET /", Assets(assets))
	s.mux.HandleFunc("POST /enter", func(w http.ResponseWriter, r *http.Request) {
		if !api.Bears(r, s.Token) && (!api.Bears(r, s.Ticket) || s.ticketUsed.Swap(true)) {
			refuse(w)
			return
		}
		write(w, http.StatusOK, encode(json.RawMessage(`"`+s.Token+`"`), nil))
	})
	s.mux.HandleFunc("POST /api/{op}", func(w http.ResponseWriter, r *http.Request) {
		if !api.Bears(r, s.Token) {
			refuse(w)
			return
		}
		params, err := io.ReadAll(http.MaxBytesReader(w, r.Body, api.LargestRequest))
		if err != nil {
			write(w, http.StatusOK, encode(nil, router.Errorf(router.Invalid, "the request cannot be read: %v", err)))
			return
		}
		write(w, http.StatusOK, Relay(r.Context(), engine, r.PathValue("op"), params))
	})
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// A name that an attacker points at 127.0.0.1 would make their page this origin. The
	// port is left open, since an SSH tunnel may change it.
	if host := (&url.URL{Host: r.Host}).Hostname(); !slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, host) {
		http.Error(w, "Troika answers only to 127.0.0.1 and localhost.", http.StatusForbidden)
		return
	}
	if origin := r.Header.Get("Origin"); origin != "" && origin != "http://"+r.Host {
		http.Error(w, "Troika answers only its own page.", http.StatusForbidden)
		return
	}
	s.mux.ServeHTTP(w, r)
}

// Assets serves the built frontend under its content security policy.
func Assets(assets fs.FS) http.Handler {
	files := http.FileServerFS(assets)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", frontend.Policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cache-Control", "no-cache")
		if strings.HasPrefix(r.URL.Path, "/assets/") {
			header.Set("Cache-Control", "max-age=31536000, immutable") // each name holds a hash of its content
		}
		files.ServeHTTP(w, r)
	})
}

// Relay performs an operation, and returns what the frontend expects of any host: {result} or {error, code}.
func Relay(ctx context.Context, engine Engine, op string, params []byte) []byte {
	if !slices.ContainsFunc(api.Ops, func(known api.Description) bool { return known.Name == op }) {
		return encode(nil, router.Errorf(router.Invalid, "%q is not an operation", op))
	}
	if !json.Valid(params) {
		return encode(nil, router.Errorf(router.Invalid, "the parameters of %s are not JSON", op))
	}
	return encode(engine.Raw(ctx, op, params))
}

func encode(result json.RawMessage, err error) []byte {
	if err == nil {
		return slices.Concat([]byte(`{"result":`), result, []byte(`}`))
	}
	failure, _ := json.Marshal(api.Failure(err)) // two strings always encode
	return failure
}

func refuse(w http.ResponseWriter) {
	write(w, http.StatusUnauthorized, encode(nil, router.Errorf(unauthorized, "open the whole address that `troika web` printed")))
}

func write(w http.ResponseWriter, status int, reply []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(reply) // it fails only when the page has gone
}
