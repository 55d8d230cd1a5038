package api

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"io"
	"net/http"

	"troika/credentials/environ"
	"troika/router"
)

// LargestRequest fits a task at its limit with all its images, encoded.
const LargestRequest = 192 << 20

// errorTrailer carries the failure of a stream that had already begun.
const errorTrailer = "Troika-Error"

type envelope[Params any] struct {
	Caller router.Caller `json:"caller"`
	Params Params        `json:"params"`
}

// Server serves operations to the holders of one token.
type Server struct {
	token string
	// loginEnv stands in for a caller that sends no environment, such as the window.
	loginEnv func() environ.Env
	mux      http.ServeMux
	// Called, if set, is told of each caller before and after its operation. It must return at once.
	Called func(router.Caller)
}

// NewServer returns a server with no operations yet.
func NewServer(token string, loginEnv func() environ.Env) *Server {
	return &Server{token: token, loginEnv: loginEnv}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !Bears(r, s.token) {
		http.Error(w, "the engine's token is needed", http.StatusUnauthorized)
		return
	}
	s.mux.ServeHTTP(w, r)
}

// Bears reports whether a request carries this bearer token.
func Bears(r *http.Request, token string) bool {
	return subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+token)) == 1
}

// Handle serves an operation.
func Handle[Params, Result any](s *Server, op Op[Params, Result], serve func(context.Context, router.Caller, Params) (Result, error)) {
	handle(s, op.Name, func(ctx context.Context, w http.ResponseWriter, request envelope[Params]) {
		result, err := serve(ctx, request.Caller, request.Params)
		if err != nil {
			writeError(w, err)
			return
		}
		_ = json.NewEncoder(w).Encode(result) // it fails only when the client has gone
	})
}

// HandleStream serves an operation that writes bytes.
func HandleStream[Params any](s *Server, op Stream[Params], serve func(context.Context, router.Caller, Params, io.Writer) error) {
	handle(s, op.Name, func(ctx context.Context, w http.ResponseWriter, request envelope[Params]) {
		w.Header().Set("Trailer", errorTrailer)
		if err := serve(ctx, request.Caller, request.Params, w); err != nil {
			failure, _ := json.Marshal(Failure(err)) // two strings always encode
			w.Header().Set(errorTrailer, string(failure))
		}
	})
}

func handle[Params any](s *Server, name string, serve func(context.Context, http.ResponseWriter, envelope[Params])) {
	s.mux.HandleFunc("POST /v1/"+name, func(w http.ResponseWriter, r *http.Request) {
		var request envelope[Params]
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, LargestRequest))
		if err == nil {
			err = json.Unmarshal(body, &request)
		}
		if err != nil {
			writeError(w, router.Errorf(router.Invalid, "the request to %s cannot be read: %v", name, err))
			return
		}
		if s.Called != nil {
			s.Called(request.Caller)
			defer s.Called(router.Caller{})
		}
		if request.Caller.Env == nil {
			request.Caller.Env = s.loginEnv()
		}
		serve(r.Context(), w, request)
	})
}

// Failure is an error as clients get it.
func Failure(err error) *router.Error {
	return &router.Error{Code: router.CodeOf(err), Message: err.Error()}
}

func writeError(w http.ResponseWriter, err error) {
	w.WriteHeader(http.StatusUnprocessableEntity)
	_ = json.NewEncoder(w).Encode(Failure(err)) // it fails only when the client has gone
}
