// Command troika is the command line, and the engine behind it and the window.
package main

import (
	"os"

	"troika/app/cli"
	"troika/worktree/sandbox"
)

func main() {
	sandbox.Init()
	os.Exit(cli.Main(os.Args[1:]))
}
