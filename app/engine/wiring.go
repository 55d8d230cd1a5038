package engine

import (
	"context"

	"troika/app/home"
	"troika/bridges/classifier"
	"troika/bridges/harness/catalog"
	"troika/bridges/host"
	"troika/bridges/meter"
	"troika/bridges/toolbox"
	"troika/credentials/environ"
	"troika/router"
	"troika/router/config"
)

// routerOptions gives the router its vendors and its machine.
func routerOptions(at home.Home, socketDir string) router.Options {
	return router.Options{
		ConfigFile: at.ConfigFile,
		Data:       at.Data,
		Hidden:     []string{socketDir},
		Catalog:    router.Catalog{Harnesses: catalog.Harnesses, Logins: catalog.Logins, BuiltIn: catalog.BuiltIn(), RepoFiles: catalog.RepoFiles},
		Classifier: func(_ context.Context, cfg *config.Config, env environ.Env) router.Classify {
			return classifier.New(cfg, env)
		},
		Attachments: []router.Attachment{meter.Attachment(socketDir), toolbox.Attachment(socketDir)},
		KeepAwake:   host.KeepAwake,
		Online:      host.Online,
	}
}
