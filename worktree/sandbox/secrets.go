package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"troika/credentials/environ"
)

var (
	tempFolders = []string{"/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp"}
	// privateFolders hold the sockets of the session and the system.
	privateFolders = []string{"/tmp", "/var/tmp", "/run", "/var/run"}
	// systemPaths lie in /run or may lead there, and ordinary programs need them.
	systemPaths = []string{"/etc/resolv.conf", "/run/resolvconf", "/run/current-system", "/run/opengl-driver"}
	// nameServices look up hosts and users. They reach the network, so they go when it is limited.
	nameServices = []string{"/run/systemd/resolve", "/run/systemd/userdb", "/run/nscd"}
	rootSecrets  = []string{"/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/ssl/private"}
)

var homeSecrets = []string{
	// Keys, keyrings and password managers.
	".ssh", ".gnupg", ".pki", ".password-store", ".1password", ".op", ".Xauthority", ".vault-token", ".pgpass", ".my.cnf", ".secrets",
	// Clouds and containers.
	".aws", ".azure", ".kube", ".oci", ".aliyun", ".tccli", ".ossutilconfig", ".cos.conf", ".s3cfg", ".boto", ".fly", ".wrangler",
	".terraformrc", ".terraform.d/credentials.tfrc.json", ".pulumi/credentials.json",
	".docker", ".colima", ".lima", ".orbstack", ".rd/docker.sock",
	// Registries and git hosts.
	".netrc", ".git-credentials", ".git-credential-cache", ".pypirc", ".cargo/credentials", ".cargo/credentials.toml",
	".gem/credentials", ".m2/settings-security.xml", ".composer/auth.json", ".cache/huggingface/token", ".cache/huggingface/stored_tokens",
	// Other agents, and the tools that switch a harness between vendors, hold models' keys.
	".cc-switch", ".claude-code-router", ".cc-connect", ".openclaw", ".aider.conf.yml", ".cline", ".codebuddy", ".continue", ".copilot",
	".cursor/mcp.json", ".factory", ".iflow", ".kaggle", ".ollama/id_ed25519",
	// Browsers and mail.
	".mozilla", ".thunderbird", ".librewolf", ".var/app", "snap/firefox", "snap/chromium",
	// Histories hold typed keys and passwords.
	".bash_history", ".zsh_history", ".python_history", ".psql_history", ".mysql_history", ".node_repl_history",
}

// linkedSkills lie in a hidden folder, and a harness's own skills are links to them.
const linkedSkills = "~/.cc-switch/skills"

var configSecrets = []string{
	"gh", "hub", "glab-cli", "git/credentials", "github-copilot", "gcloud", "doctl", "rclone", "sops", "op", "1Password", "Bitwarden", "Bitwarden CLI",
	"containers/auth.json", "pypoetry/auth.toml", "composer/auth.json", "configstore", ".wrangler", "netlify", "stripe", "crush", "cursor", "goose",
	"google-chrome", "google-chrome-beta", "chromium", "microsoft-edge", "BraveSoftware", "vivaldi", "opera", "mozilla",
}

var dataSecrets = []string{"keyrings", "kwalletd", "python_keyring", "uv/credentials", "com.vercel.cli", "fish/fish_history", "atuin", "containers/podman", "amp", "crush"}

// macSecrets leave out Library/Keychains, where Claude Code keeps its login.
var macSecrets = []string{
	"Cookies", "Safari", "Mail", "Messages", "Containers/com.apple.Safari", "Containers/com.docker.docker",
	"Group Containers/2BUA8C4S2C.com.1password", "Application Support/Google/Chrome", "Application Support/Chromium",
	"Application Support/Firefox", "Application Support/Microsoft Edge", "Application Support/BraveSoftware", "Application Support/Arc",
}

// secretVariables name a file, a folder or a socket that gives access to something.
var secretVariables = []string{
	"SSH_AUTH_SOCK", "GNUPGHOME", "XAUTHORITY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS", "TMUX", "DOCKER_HOST", "DOCKER_CONFIG", "CONTAINER_HOST",
	"KUBECONFIG", "AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE", "GOOGLE_APPLICATION_CREDENTIALS", "CLOUDSDK_CONFIG",
	"AZURE_CONFIG_DIR", "GH_CONFIG_DIR", "NETRC", "PASSWORD_STORE_DIR",
}

// secretPaths lists the places where this user's secrets may be. Most do not exist.
func secretPaths(env environ.Env) []string {
	paths := []string{"/var/snap/lxd/common/lxd/unix.socket", "/var/lib/incus/unix.socket", "/mnt/wslg"}
	if os.Getuid() == 0 {
		paths = append(paths, rootSecrets...)
	}
	add := func(folder string, names []string) {
		if filepath.IsAbs(folder) {
			for _, name := range names {
				paths = append(paths, filepath.Join(folder, name))
			}
		}
	}
	add(env.Home(), homeSecrets)
	add(filepath.Join(env.Home(), ".config"), configSecrets)
	add(env.Get("XDG_CONFIG_HOME"), configSecrets)
	add(filepath.Join(env.Home(), ".local/share"), dataSecrets)
	add(env.Get("XDG_DATA_HOME"), dataSecrets)
	add(env.Get("CARGO_HOME"), []string{"credentials", "credentials.toml"})
	add(userFolder(env, "XDG_CACHE_HOME", ".cache"), []string{"git/credential"})
	if runtime.GOOS == "darwin" {
		add(filepath.Join(env.Home(), "Library"), macSecrets)
	}
	for _, name := range secretVariables {
		for _, path := range pathsInVariable(env.Get(name)) {
			if !within(env.Home(), path) && path != "/tmp" {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// pathsInVariable reads plain paths, lists, and addresses such as unix:path=/a,guid=1.
func pathsInVariable(value string) []string {
	var paths []string
	for _, part := range strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(":,;=", r) }) {
		if filepath.IsAbs(part) {
			paths = append(paths, filepath.Clean(part))
		}
	}
	return paths
}

// userFolder is the folder that a variable names, or its default in the home folder.
func userFolder(env environ.Env, variable, inHome string) string {
	return cmp.Or(env.Get(variable), filepath.Join(env.Home(), inHome))
}
