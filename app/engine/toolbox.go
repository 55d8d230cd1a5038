package engine

import (
	"context"
	"encoding/json"
	"io"

	"troika/app/api"
	"troika/router"
)

// toolboxOperations serves the notes, and what `troika mcp` needs to work on its own.
func toolboxOperations(server *api.Server, s *router.Service) {
	api.Handle(server, api.Memory, s.Memory)
	api.Handle(server, api.SaveNote, s.SaveNote)
	api.Handle(server, api.DeleteNote, s.DeleteNote)
	api.Handle(server, api.AcceptNote, s.AcceptNote)
	api.Handle(server, api.RejectNote, s.RejectNote)
	api.HandleStream(server, api.Workbench, func(ctx context.Context, caller router.Caller, request router.RepoRequest, out io.Writer) error {
		bench, err := s.Workbench(ctx, caller, request)
		if err != nil {
			return err
		}
		return json.NewEncoder(out).Encode(bench)
	})
}
