// Command browser runs the frontend's Playwright tests as all stories run: with a
// fresh troika and a pinned harness on PATH, an empty environment and only a loopback
// network. It also serves what those tests need of Go, at $TROIKA_STAGE.
//
//	browser NODE CHROMIUM [PLAYWRIGHT ARGUMENT...]
package main

import (
	"encoding/json"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"

	"troika/e2e/rig"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 || os.Args[1] == "" || os.Args[2] == "" {
		log.Fatal("usage: browser NODE CHROMIUM [PLAYWRIGHT ARGUMENT...]; both programs must be installed")
	}
	rig.Enter(true, "claude", "gh")

	var mux http.ServeMux
	mux.HandleFunc("POST /model", serve(startModel))
	mux.HandleFunc("POST /bot", func(http.ResponseWriter, *http.Request) {}) // it takes any task, and does none
	mux.HandleFunc("POST /feishu", serve(feishuStage()))
	mux.HandleFunc("POST /forge", serve(startForge))
	mux.HandleFunc("POST /seed", serve(seed))
	mux.HandleFunc("POST /wechat", serve(wechatStage()))
	stage := httptest.NewServer(&mux)

	cmd := exec.Command(os.Args[1], append([]string{"node_modules/@playwright/test/cli.js", "test"}, os.Args[3:]...)...)
	cmd.Env = append(os.Environ(), "TROIKA_STAGE="+stage.URL, "CHROMIUM="+os.Args[2])
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		log.Fatal(err)
	}
	os.Exit(cmd.ProcessState.ExitCode())
}

func serve[Request any](do func(Request) (string, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request Request
		var reply string
		err := json.NewDecoder(r.Body).Decode(&request)
		if err == nil {
			reply, err = do(request)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		_, _ = w.Write([]byte(reply)) // it fails only when the test has gone
	}
}
