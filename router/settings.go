package router

import (
	"context"

	"troika/router/config"
)

// Settings are the config files as they are written, without defaults.
type Settings struct {
	UserFile string         `json:"user_file"`
	User     *config.Config `json:"user"`
	// Local is what the user set for the repository, and Shared is its own file.
	// Both are nil when no repository was named.
	Local  *config.Config `json:"local"`
	Shared *config.Config `json:"shared"`
	// CNYPerUSD is the rate in force: the user's, or else the built-in one.
	CNYPerUSD float64 `json:"cny_per_usd"`
}

// Settings returns the user's settings, with a repository's if one is named.
func (s *Service) Settings(ctx context.Context, caller Caller, request RepoRequest) (settings Settings, err error) {
	settings.UserFile = s.options.ConfigFile
	if settings.User, err = config.Read(s.options.ConfigFile); err != nil {
		return settings, err
	}
	if settings.CNYPerUSD = settings.User.PriceTable().CNY(1); request.Repo == "" {
		return settings, nil
	}
	repo, err := s.openRepo(ctx, caller, request.Repo)
	if err != nil {
		return settings, err
	}
	if settings.Local, err = config.Read(localConfigFile(repo)); err != nil {
		return settings, err
	}
	settings.Shared, err = config.Read(sharedConfigFile(repo))
	return settings, err
}

// ConfigureRequest changes the user's settings, or with Repo those for that repository alone.
type ConfigureRequest struct {
	RepoRequest
	// Changes maps dotted keys, such as approvals.allow, to values. Null removes a key.
	Changes map[string]any `json:"changes"`
}

// Configure changes settings, keeping the rest of the file as the user wrote it.
func (s *Service) Configure(ctx context.Context, caller Caller, request ConfigureRequest) (Settings, error) {
	file := s.options.ConfigFile
	if request.Repo != "" {
		repo, err := s.openRepo(ctx, caller, request.Repo)
		if err != nil {
			return Settings{}, err
		}
		file = localConfigFile(repo)
	}
	defer s.locks.Lock(file)()
	if err := config.Set(file, request.Changes); err != nil {
		return Settings{}, err
	}
	s.gates.Reconsider()
	return s.Settings(ctx, caller, request.RepoRequest)
}
