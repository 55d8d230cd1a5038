// Command troika-desktop is Troika's window. It is a client of the engine and holds no task logic.
package main

import (
	"flag"
	"fmt"
	"os"

	"troika/app/api"
	"troika/app/desktop"
)

func main() {
	background := flag.Bool("background", false, "start in the tray, where there is one")
	version := flag.Bool("version", false, "print the version")
	flag.Parse()
	if *version {
		fmt.Println("troika-desktop version", api.Version)
	} else if err := desktop.Run(*background); err != nil {
		fmt.Fprintln(os.Stderr, "troika-desktop:", err)
		os.Exit(1)
	}
}
