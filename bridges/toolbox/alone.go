package toolbox

import (
	"context"
	"io"
	"path/filepath"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"troika/credentials"
	"troika/router"
)

// ServeAlone serves the user's own checkout to any MCP client, until the client leaves or ctx ends.
func ServeAlone(ctx context.Context, bench router.Workbench, in io.ReadCloser, out io.WriteCloser) error {
	box, err := New(Options{
		Workbench: bench, User: "troika mcp", Records: filepath.Join(bench.Data, "toolbox"),
		Secrets: &credentials.Masker{}, Ask: denyOnly(bench),
	})
	if err != nil {
		return err
	}
	defer box.Close()
	defer context.AfterFunc(ctx, box.end)()
	return box.Serve(patient{&mcp.IOTransport{Reader: in, Writer: out}})
}
