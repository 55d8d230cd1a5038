// Command blank is the least Wails window, to measure Troika's against. It paints one square in Troika's accent colour.
package main

import (
	"log"
	"testing/fstest"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
)

func main() {
	page := fstest.MapFS{"index.html": {Data: []byte(`<html><head></head><body style="margin:0"><div style="width:99px;height:99px;background:#4f55d6"></div></body></html>`)}}
	if err := wails.Run(&options.App{Title: "Troika", Width: 1280, Height: 800, AssetServer: &assetserver.Options{Assets: page}}); err != nil {
		log.Fatal(err)
	}
}
