package meter

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"troika/router"
	"troika/router/run"
	"troika/router/task"
	"troika/worktree/sandbox"
)

// Attachment puts the meter and the gateway round each run whose adapter asks
// for them. sockets is a private folder with a short path.
func Attachment(sockets string) router.Attachment {
	return func(ctx context.Context, launch *router.Launch) (func(), error) {
		proxy := launch.Env.Proxy
		var gateway *Gateway
		var meter *Meter
		var err error
		detach := func() {
			if meter != nil {
				meter.Close()
			}
			if gateway != nil {
				gateway.Close()
				recordTraffic(launch, gateway.Traffic())
			}
		}
		if launch.Profile.Outside && (launch.Settings.Meter || launch.Settings.Network != nil) {
			return nil, fmt.Errorf("%s runs outside Troika, which cannot see its traffic: remove meter and network from its settings", launch.Profile.Name)
		}
		if launch.Settings.Network != nil {
			if gateway, err = attachGateway(launch, sockets); err != nil {
				return nil, err
			}
			proxy = func(*http.Request) (*url.URL, error) { return url.Parse(gateway.URL) }
		}
		if launch.Settings.Meter {
			if meter, err = attachMeter(ctx, launch, proxy); err != nil {
				detach()
				return nil, err
			}
			if gateway != nil {
				gateway.leadTo(meter)
				launch.Policy.LocalServers = append(launch.Policy.LocalServers, meter.address)
			}
		}
		return detach, nil
	}
}

func modelServer(launch *router.Launch) string {
	return cmp.Or(launch.Request.BaseURL, launch.Profile.BaseURL)
}

// attachGateway makes the gateway the run's proxy, and with an allow-list its only network.
func attachGateway(launch *router.Launch, sockets string) (*Gateway, error) {
	options := GatewayOptions{Allow: launch.Settings.Network.Allow, Proxy: launch.Env.Proxy}
	if options.Allow != nil {
		options.Socket = filepath.Join(sockets, rand.Text()[:8])
		if server, err := url.Parse(modelServer(launch)); err == nil && server.Host != "" {
			options.Allow = append(slices.Clip(options.Allow), net.JoinHostPort(hostAndPort(server)))
		}
	}
	gateway, err := StartGateway(options)
	if err != nil {
		return nil, err
	}
	launch.Policy.Gateway = options.Socket
	launch.Policy.LocalServers, launch.Policy.OwnLoopback = gateway.allowed.localServers()
	launch.Policy.Env = launch.Policy.Env.With(sandbox.GatewayVariables(strings.TrimPrefix(gateway.URL, "http://"))...)
	return gateway, nil
}

// recordTraffic adds one run's traffic to its attempt's.
func recordTraffic(launch *router.Launch, traffic []task.Traffic) {
	launch.Record(func(attempt *task.Attempt) {
		for _, added := range traffic {
			if i := slices.IndexFunc(attempt.Hosts, func(t task.Traffic) bool { return t.Host == added.Host && t.Blocked == added.Blocked }); i >= 0 {
				attempt.Hosts[i].Sent += added.Sent
			} else {
				attempt.Hosts = append(attempt.Hosts, added)
			}
		}
	})
	for _, to := range traffic {
		if to.Blocked {
			launch.Host.Emit(run.Step{Kind: run.Noted, Text: fmt.Sprintf("Troika blocked %s; adapters.%s.network.allow lists what may be reached.", to.Host, launch.Profile.Name)})
		}
	}
}

// attachMeter points the run at the meter, and takes the real key out of everything that it gets.
func attachMeter(ctx context.Context, launch *router.Launch, proxy func(*http.Request) (*url.URL, error)) (*Meter, error) {
	upstream, key := modelServer(launch), launch.Request.APIKey
	if upstream == "" {
		return nil, fmt.Errorf("the meter does not know which model server %s uses: set adapters.%s.base_url", launch.Profile.Title, launch.Profile.Name)
	}
	host := newMeteredHost(ctx, launch)
	meter, err := Start(Options{
		Upstream: upstream, APIKey: key, Proxy: proxy, OnUsage: host.replied, OnUncounted: host.missed, OnFailure: host.failed, Allow: host.allow,
	})
	if err != nil {
		return nil, err
	}
	swaps := []string{strings.TrimRight(upstream, "/"), meter.URL}
	if key != "" {
		swaps = append(swaps, key, meter.Key)
		launch.Policy.Env = slices.DeleteFunc(launch.Policy.Env.With(), func(entry string) bool { return strings.HasSuffix(entry, "="+key) })
	}
	expand, swap := launch.Request.Expand, strings.NewReplacer(swaps...)
	launch.Request.Expand = func(template string) (string, error) {
		text, err := expand(template)
		return swap.Replace(text), err
	}
	launch.Request.BaseURL, launch.Request.APIKey, launch.Host = meter.URL, meter.Key, host
	return meter, nil
}
