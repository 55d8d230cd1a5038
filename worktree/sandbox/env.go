package sandbox

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"troika/credentials/environ"
)

// passedNames is the allow-list, in upper case. A name that looks like a secret's never passes by it.
var passedNames = []string{
	"PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM", "COLORTERM", "NO_COLOR", "CI", "TZ", "TZDIR", "LANG", "LANGUAGE", "LC_*", "LOCALE_ARCHIVE",
	"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_DATA_DIRS", "XDG_CONFIG_DIRS", "__CF_USER_TEXT_ENCODING",
	// Proxies, mirrors and certificate authorities.
	"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "*_MIRROR", "*_DOWNLOAD_HOST", "HF_ENDPOINT", "PUB_HOSTED_URL", "FLUTTER_STORAGE_BASE_URL",
	"*SSL_CERT_FILE", "SSL_CERT_DIR", "*_CA_BUNDLE", "*_CA_CERTS", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
	"GIT_AUTHOR_*", "GIT_COMMITTER_*", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH",
	// Toolchains.
	"GOROOT", "GOPATH", "GOENV", "GOFLAGS", "GOPROXY", "GONOPROXY", "GOPRIVATE", "GOSUMDB", "GONOSUMDB", "GOINSECURE", "GOVCS", "GOTOOLCHAIN",
	"GOCACHE", "GOMODCACHE", "GOOS", "GOARCH", "GOAMD64", "GOEXPERIMENT", "GOMAXPROCS", "GO111MODULE", "CGO_*",
	"NODE_OPTIONS", "NODE_PATH", "NODE_USE_*", "NPM_CONFIG_*", "PNPM_*", "YARN_*", "COREPACK_*", "BUN_*", "DENO_*", "NVM_*", "FNM_*", "VOLTA_*", "PLAYWRIGHT_*",
	"PYTHON*", "PIP_*", "UV_*", "POETRY_*", "PDM_*", "PYENV_*", "CONDA_EXE", "CONDARC", "MAMBA_*",
	"CARGO_*", "RUSTUP_*", "RUSTFLAGS", "RUST_BACKTRACE", "JAVA_*", "JDK_*", "MAVEN_*", "M2_HOME", "GRADLE_*", "SDKMAN_*", "ANDROID_HOME", "ANDROID_SDK_ROOT",
	"DOTNET_*", "RBENV_*", "GEM_HOME", "GEM_PATH", "ASDF_*", "MISE_*", "HOMEBREW_PREFIX", "NIX_*", "DEVELOPER_DIR", "SDKROOT",
	"CC", "CXX", "AR", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "CPATH", "LIBRARY_PATH", "LD_LIBRARY_PATH", "PKG_CONFIG_*", "CMAKE_*", "CUDA_*", "OPENBLAS_*",
	// Windows programs do not start without these.
	"SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "OS", "USERPROFILE", "USERNAME", "USERDOMAIN", "COMPUTERNAME", "HOMEDRIVE", "HOMEPATH",
	"APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "PROGRAMFILES*", "PROGRAMW6432", "COMMONPROGRAM*", "ALLUSERSPROFILE", "PUBLIC", "PSMODULEPATH",
	"NUMBER_OF_PROCESSORS", "PROCESSOR_*", "INCLUDE", "LIB", "LIBPATH", "VCINSTALLDIR", "VSINSTALLDIR", "WINDOWSSDK*",
}

// droppedNames match the allow-list, but would send a build's output or imports out of the tree.
var droppedNames = []string{"CARGO_TARGET_DIR", "UV_PROJECT_ENVIRONMENT", "NPM_CONFIG_LOCAL_PREFIX", "POETRY_ACTIVE", "PYENV_VIRTUAL_ENV"}

// passedVariables are what a program gets of the sender's.
func (p Policy) passedVariables() environ.Env {
	env := environ.Env{}
	for _, entry := range p.Env {
		name, value, _ := strings.Cut(entry, "=")
		if matchesAny(p.PassEnv, name) {
			env = append(env, entry)
			continue
		}
		if upper := strings.ToUpper(name); !matchesAny(passedNames, upper) || slices.Contains(droppedNames, upper) || looksSecret(upper) {
			continue
		}
		if value, ok := p.outsideCheckout(name, value); ok {
			env = append(env, name+"="+withScheme(name, value))
		}
	}
	return env
}

// withScheme completes a proxy's bare host and port, which curl takes for HTTP and Node dies of.
func withScheme(name, value string) string {
	if matchesAny([]string{"HTTP_PROXY", "HTTPS_PROXY"}, strings.ToUpper(name)) && value != "" && !strings.Contains(value, "://") {
		return "http://" + value
	}
	return value
}

// environment puts Troika's own variables on top of the passed ones.
func (p Policy) environment() (environ.Env, error) {
	env := append(p.passedVariables(), "PWD="+p.Tree)
	if p.Temp != "" {
		env = append(env, tempVariables(p.Temp)...)
	}
	env = append(env, gitVariables(env)...)
	caches, err := p.cacheVariables()
	return append(env, caches...), err
}

// gitVariables let git commit where the signing keys are hidden, and take Windows' long paths.
func gitVariables(passed environ.Env) []string {
	if passed.Get("GIT_CONFIG_COUNT") != "" {
		return nil
	}
	settings := [][2]string{{"commit.gpgSign", "false"}, {"tag.gpgSign", "false"}}
	if runtime.GOOS == "windows" {
		settings = append(settings, [2]string{"core.longPaths", "true"})
	}
	entries := []string{fmt.Sprint("GIT_CONFIG_COUNT=", len(settings))}
	for index, setting := range settings {
		entries = append(entries, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", index, setting[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", index, setting[1]))
	}
	return entries
}

func tempVariables(folder string) []string {
	return []string{"TMPDIR=" + folder, "TMP=" + folder, "TEMP=" + folder}
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if runtime.GOOS == "windows" {
			pattern, name = strings.ToUpper(pattern), strings.ToUpper(name)
		}
		before, after, wild := strings.Cut(pattern, "*")
		return name == pattern || wild && strings.HasPrefix(name, before) && strings.HasSuffix(name, after)
	})
}

func looksSecret(name string) bool {
	if strings.HasPrefix(name, "GIT_AUTHOR_") {
		return false
	}
	return strings.HasSuffix(name, "_KEY") || slices.ContainsFunc([]string{"TOKEN", "SECRET", "PASSW", "PASSPHRASE", "AUTH", "CREDENTIAL", "APIKEY", "_OTP"},
		func(word string) bool { return strings.Contains(name, word) })
}

// outsideCheckout takes out of a value the paths that lead into the checkout or an
// active virtualenv: through them a check would test the user's code, not the tree's.
func (p Policy) outsideCheckout(name, value string) (string, bool) {
	var foreign []string
	if p.Checkout != "" && !within(p.Env.Home(), p.Checkout) {
		foreign = append(foreign, p.Checkout)
		if real, err := filepath.EvalSymlinks(p.Checkout); err == nil {
			foreign = append(foreign, real)
		}
	}
	if virtualenv := p.Env.Get("VIRTUAL_ENV"); virtualenv != "" && strings.EqualFold(name, "PATH") {
		foreign = append(foreign, virtualenv)
	}
	parts := filepath.SplitList(value)
	kept := slices.DeleteFunc(slices.Clone(parts), func(part string) bool {
		return slices.ContainsFunc(foreign, func(folder string) bool { return within(part, folder) })
	})
	if len(kept) == len(parts) {
		return value, true
	}
	return strings.Join(kept, string(filepath.ListSeparator)), len(kept) > 0
}

// GatewayVariables send every request, loopback ones too, to the proxy at address.
func GatewayVariables(address string) []string {
	entries := []string{"NO_PROXY=", "no_proxy=", "NODE_USE_ENV_PROXY=1"}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NPM_CONFIG_PROXY", "NPM_CONFIG_HTTPS_PROXY"} {
		entries = append(entries, name+"=http://"+address, strings.ToLower(name)+"=http://"+address)
	}
	return entries
}
