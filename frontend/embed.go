// Package frontend carries the built user interface, for the window and for `troika web`.
package frontend

import (
	"embed"
	"errors"
	"io/fs"
)

// dist holds only a placeholder until the frontend is built, so that Go alone can build the CLI.
//
//go:embed all:dist
var dist embed.FS

// ErrNotBuilt means that this program was compiled before the frontend was.
var ErrNotBuilt = errors.New("this build of Troika has no user interface in it: " +
	"run `npm ci && npm run build` in frontend/, then build Troika again (`make build` does both)")

// Assets returns the built frontend, or ErrNotBuilt.
func Assets() (fs.FS, error) {
	if _, err := fs.Stat(dist, "dist/index.html"); err != nil {
		return nil, ErrNotBuilt
	}
	return fs.Sub(dist, "dist")
}

// Policy is the Content-Security-Policy header to serve the assets with. It allows
// nothing remote and nothing inline; images from a diff arrive as data URLs.
const Policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
