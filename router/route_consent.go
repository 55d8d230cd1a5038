package router

import (
	"context"
	"fmt"

	"troika/router/approval"
	"troika/router/cost"
	"troika/router/route"
	"troika/router/run"
	"troika/router/store"
)

func (j *job) consentKey(adapter string) string { return "consent/" + repoKey(j.repo) + "/" + adapter }

// unnamed reports whether neither the config nor the command names this harness.
func (j *job) unnamed(profile run.Profile, pin route.Pair) bool {
	return profile.Discovered && pin.Adapter != profile.Name
}

// consentFor says whether using a harness would need a question first, or why it is ruled out.
func (j *job) consentFor(profile run.Profile, pin route.Pair) (needed bool, excluded string, err error) {
	if reason := j.declined[profile.Name]; reason != "" || !j.unnamed(profile, pin) {
		return false, reason, nil
	}
	given, err := store.Fact[*bool](j.store, j.consentKey(profile.Name))
	if given != nil && !*given {
		return false, "you declined it for this repository; name it with --adapter or in the config to use it", err
	}
	return given == nil, "", err
}

// admit asks whatever must be asked before a harness sees the code or costs
// money. On a no it rules the adapter out and returns false.
func (j *job) admit(ctx context.Context, profile run.Profile, after *attempt) (bool, error) {
	record, err := j.record()
	if err != nil {
		return false, err
	}
	unnamed := j.unnamed(profile, route.Pair{Adapter: record.Options.Adapter})
	metered := profile.Billing == cost.Metered
	allowed := true
	if unnamed {
		allowed, err = j.askOnce(ctx, j.consentKey(profile.Name), true, approval.Request{
			Kind: approval.Consent, Tool: profile.Name,
			Detail: fmt.Sprintf("Let %s work on %s? Its code will be sent to %s.", profile.Title, j.repo.Root, profile.Vendor),
		})
	}
	switch {
	case !allowed || !metered:
	case after != nil && after.profile.Billing == cost.Subscription && !record.Private.Metered:
		allowed, err = j.askSpending(ctx, &activity{job: j}, profile,
			fmt.Sprintf("%s is on your subscription. Go on with %s, which bills by the token?", after.profile.Title, profile.Title))
	case unnamed:
		allowed, err = j.askOnce(ctx, "spending/"+profile.Name, false, approval.Request{
			Kind: approval.Spending, Tool: profile.Name,
			Detail: fmt.Sprintf("%s bills by the token. Let Troika spend up to %s a day on it?", profile.Title, j.config.Budgets.DiscoveredDay),
		})
	}
	if !allowed {
		j.declined[profile.Name] = "you declined it"
	}
	return allowed, err
}

// askOnce asks unless an answer is kept under key. It keeps a yes, and a no if told to.
func (j *job) askOnce(ctx context.Context, key string, keepNo bool, request approval.Request) (bool, error) {
	// Leaves of one plan would all ask at once; the first asks for the rest.
	leave, err := j.gates.Enter(ctx, key+"/"+string(j.root().id), 1, func() {})
	if err != nil {
		return false, err
	}
	defer leave()
	if given, err := store.Fact[*bool](j.store, key); given != nil || err != nil {
		return given != nil && *given, err
	}
	asker := &activity{job: j, topic: key}
	defer asker.pause()
	answer, err := asker.ask(request).wait(ctx)
	if err != nil || !answer.Allow && !keepNo {
		return false, err
	}
	return answer.Allow, j.store.Put(key, answer.Allow)
}

// askSpending asks before a task moves from a subscription to metered prices.
func (j *job) askSpending(ctx context.Context, asker *activity, profile run.Profile, detail string) (bool, error) {
	defer asker.pause()
	answer, err := asker.ask(approval.Request{Kind: approval.Spending, Tool: profile.Name, Detail: detail}).wait(ctx)
	if err != nil || !answer.Allow {
		return false, err
	}
	return true, j.update(func(r *store.Record) { r.Private.Metered = true })
}
