package host

import (
	"cmp"
	"net"
	"slices"
	"strings"

	"troika/credentials/environ"
)

// proxy is the system's manual proxy setting. The addresses read host:port.
// A script that chooses the proxy (PAC) has no form as a variable, and is not followed.
type proxy struct {
	http, https, socks string
	bypass             []string
}

func namesProxy(env environ.Env) bool {
	return slices.ContainsFunc([]string{"http_proxy", "https_proxy", "all_proxy"}, func(name string) bool {
		return env.Get(name) != "" || env.Get(strings.ToUpper(name)) != ""
	})
}

func (p proxy) variables() []string {
	withScheme := func(scheme, address string) string {
		if address == "" || strings.Contains(address, "://") {
			return address
		}
		return scheme + "://" + address
	}
	socks := withScheme("socks5", p.socks)
	plain, secure := cmp.Or(withScheme("http", p.http), socks), cmp.Or(withScheme("http", p.https), socks)
	if plain == "" && secure == "" {
		return nil
	}
	direct := []string{"localhost", "127.0.0.1", "::1"}
	for _, host := range p.bypass {
		if host = strings.TrimPrefix(strings.TrimSpace(host), "*"); host != "" && !strings.ContainsAny(host, "<*") && !slices.Contains(direct, host) {
			direct = append(direct, host)
		}
	}
	var entries []string
	for _, variable := range [][2]string{{"http_proxy", plain}, {"https_proxy", secure}, {"no_proxy", strings.Join(direct, ",")}} {
		if name, value := variable[0], variable[1]; value != "" {
			entries = append(entries, name+"="+value, strings.ToUpper(name)+"="+value)
		}
	}
	return entries
}

func address(host, port string) string {
	if host == "" || port == "" || port == "0" {
		return ""
	}
	return net.JoinHostPort(host, port)
}

// macProxy reads the output of scutil --proxy.
func macProxy(output string) proxy {
	settings := map[string]string{}
	var bypass []string
	for line := range strings.Lines(output) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), " : ")
		if key == "__SCOPED__" {
			break
		}
		if settings[key] = value; key != "" && strings.Trim(key, "0123456789") == "" {
			bypass = append(bypass, value)
		}
	}
	enabled := func(kind string) string {
		if settings[kind+"Enable"] != "1" {
			return ""
		}
		return address(settings[kind+"Proxy"], settings[kind+"Port"])
	}
	return proxy{enabled("HTTP"), enabled("HTTPS"), enabled("SOCKS"), bypass}
}

// windowsProxy reads the registry's ProxyServer and ProxyOverride.
func windowsProxy(server, override string) proxy {
	bypass := strings.Split(override, ";")
	if !strings.Contains(server, "=") {
		return proxy{http: server, https: server, bypass: bypass}
	}
	servers := environ.Env(strings.Split(server, ";"))
	return proxy{servers.Get("http"), servers.Get("https"), servers.Get("socks"), bypass}
}

// gnomeProxy reads the output of gsettings list-recursively org.gnome.system.proxy.
func gnomeProxy(output string) proxy {
	settings := map[string]string{}
	for line := range strings.Lines(output) {
		if fields := strings.SplitN(strings.TrimSpace(strings.TrimPrefix(line, "org.gnome.system.proxy")), " ", 2); len(fields) == 2 {
			key, value := fields[0], fields[1]
			if strings.HasPrefix(key, ".") {
				name, rest, _ := strings.Cut(value, " ")
				key, value = key[1:]+"."+name, rest
			}
			settings[key] = strings.ReplaceAll(value, "'", "")
		}
	}
	if settings["mode"] != "manual" {
		return proxy{}
	}
	server := func(kind string) string { return address(settings[kind+".host"], settings[kind+".port"]) }
	hosts := strings.Trim(strings.TrimPrefix(settings["ignore-hosts"], "@as "), "[]")
	return proxy{server("http"), server("https"), server("socks"), strings.Split(hosts, ",")}
}

// kdeProxy reads kioslaverc, where a server reads "http://host port".
func kdeProxy(file string) proxy {
	settings := environ.Env(strings.Split(file, "\n"))
	if settings.Get("ProxyType") != "1" {
		return proxy{}
	}
	server := func(key string) string {
		return strings.Replace(strings.TrimPrefix(settings.Get(key), "socks://"), " ", ":", 1)
	}
	return proxy{server("httpProxy"), server("httpsProxy"), server("socksProxy"), strings.Split(settings.Get("NoProxyFor"), ",")}
}
