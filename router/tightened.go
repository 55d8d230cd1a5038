package router

import (
	"slices"

	"troika/router/approval"
	"troika/router/config"
	"troika/router/run"
)

// latest reads the config again, since a job may have queued or waited for days. It may not be
// trusted, so it only ever adds limits to the job's own. One that does not load adds none.
func (j *job) latest() *config.Loaded {
	if j.stop == nil {
		return j.config // its command has only just read it
	}
	loaded, err := config.Load(j.configFiles(j.repo))
	if err != nil {
		return j.config
	}
	return loaded
}

// mayRun fails once a harness's vendor is barred or its budget is spent.
func (j *job) mayRun(profile run.Profile) error {
	if err := j.barredBy(j.latest(), profile); err != nil {
		return limitReached("%v", err)
	}
	return j.affordable(profile)
}

func (j *job) barredBy(latest *config.Loaded, profile run.Profile) error {
	if j.config.Allows(profile.Vendor) && latest.Allows(profile.Vendor) {
		return nil
	}
	return Errorf(NoHarness, "%s now sends the code to %s, which `vendors` does not allow; use `troika retry` to try another", profile.Name, vendorOf(profile))
}

// approvalRules are the job's, with the deny and ask rules that have been added since.
func (j *job) approvalRules() approval.Rules {
	rules, latest := j.config.Approvals, j.latest().Approvals
	rules.Deny, rules.Ask = config.Unite(rules.Deny, latest.Deny), config.Unite(rules.Ask, latest.Ask)
	return rules
}

// network is an adapter's setting, less the hosts that have been struck since.
func (j *job) network(adapter string) *config.Network {
	own, latest := j.config.Adapters[adapter].Network, j.latest().Adapters[adapter].Network
	switch {
	case latest == nil || latest.Allow == nil:
		return own
	case own == nil || own.Allow == nil:
		return latest
	}
	return &config.Network{Allow: slices.DeleteFunc(slices.Clone(own.Allow), func(host string) bool { return !slices.Contains(latest.Allow, host) })}
}
