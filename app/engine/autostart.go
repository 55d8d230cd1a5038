package engine

import (
	"context"
	"os"

	"troika/app/api"
	"troika/app/home"
	"troika/bridges/host"
	"troika/router"
)

// autostart reads or sets starting at login: of the window where it is installed, and else of the engine alone.
func autostart(_ context.Context, caller router.Caller, request api.AtLogin) (api.AtLogin, error) {
	if request.On != nil {
		program, err := home.Sibling("troika-desktop")
		argument := "--background"
		if err != nil {
			argument = "status"
			if program, err = os.Executable(); err != nil {
				return api.AtLogin{}, err
			}
		}
		if err := host.SetAutostart(caller.Env, *request.On, program, argument); err != nil {
			return api.AtLogin{}, err
		}
	}
	return api.AtLogin{On: new(host.Autostart(caller.Env))}, nil
}
