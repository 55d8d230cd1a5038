package main

import (
	"encoding/json"

	"troika/e2e/feishumock"
	"troika/router/config"
)

// feishuStage serves the one test that signs in: it gives the mock's app as an adapter's settings, or grants the sign-in.
func feishuStage() func(string) (string, error) {
	server := feishumock.Start(forever{})
	signIn := server.ServeSignIn()
	return func(step string) (string, error) {
		signIn.Granted.Store(step == "grant")
		app, err := json.Marshal(config.ChatApp{ID: feishumock.AppID, Secret: feishumock.AppSecret, BaseURL: server.URL})
		return string(app), err
	}
}
