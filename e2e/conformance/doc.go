// Package conformance holds the one suite that every adapter must pass, with the
// vendor's real program, through the real CLI and inside the sandbox. The table
// in docs/harnesses.md is its result:
//
//	go test ./e2e/conformance -count=1 -run TestConformance -update
package conformance
