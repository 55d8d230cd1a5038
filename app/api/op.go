// Package api is the engine's one HTTP+JSON interface, and the client for it.
// Each operation is POST /v1/NAME with a bearer token and the body {caller, params}.
package api

import "reflect"

// Version is that of both programs.
const Version = "0.1.0"

// Op is an operation with its parameter and result types.
type Op[Params, Result any] struct{ Name string }

// Stream is an operation whose result is bytes of any length.
type Stream[Params any] struct{ Name string }

// None is the parameters or result of an operation that has none.
type None = struct{}

// Description is an operation as the generator of the frontend's types sees it.
type Description struct {
	Name           string
	Params, Result reflect.Type
}

// Ops describes every operation that takes and returns JSON.
var Ops []Description

func define[Params, Result any](name string) Op[Params, Result] {
	Ops = append(Ops, Description{name, reflect.TypeFor[Params](), reflect.TypeFor[Result]()})
	return Op[Params, Result]{name}
}
