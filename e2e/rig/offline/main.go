// Command offline runs a command as the tests do: with the pinned programs on
// PATH, an empty environment, a HOME of its own and only a loopback network.
//
//	go run ./e2e/rig/offline -pins claude,codex -troika bash
package main

import (
	"flag"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"strings"

	"troika/e2e/rig"
)

func main() {
	log.SetFlags(0)
	sets := flag.String("pins", "", "pinned `sets` to put on PATH, with commas between")
	build := flag.Bool("troika", false, "build troika and put it on PATH")
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("usage: offline [-pins SETS] [-troika] COMMAND...")
	}
	rig.Enter(*build, strings.Fields(strings.ReplaceAll(*sets, ",", " "))...)

	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	cmd := exec.Command(flag.Arg(0), flag.Args()[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		log.Fatal(err)
	}
	os.Exit(cmd.ProcessState.ExitCode())
}
