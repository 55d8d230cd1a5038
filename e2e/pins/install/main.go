// Command install installs the named pinned sets, or all of them, and prints the
// folders that hold their programs.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"troika/e2e/pins"
)

func main() {
	log.SetFlags(0)
	names := os.Args[1:]
	if len(names) == 0 {
		var err error
		if names, err = pins.Names(); err != nil {
			log.Fatal(err)
		}
	}
	path, err := pins.Install(context.Background(), names...)
	if err != nil {
		log.Fatal(err)
	}
	for _, dir := range path {
		fmt.Println(dir)
	}
}
