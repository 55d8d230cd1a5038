package worktree

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"troika/worktree/git"
)

// checkoutVariable tells a wrapped filter where the user's checkout is.
const checkoutVariable = "TROIKA_CHECKOUT"

var noUpkeep = []git.Setting{{Key: "gc.auto", Value: "0"}, {Key: "maintenance.auto", Value: "false"}}

// conversions decide how a file on disk and its object relate.
func (l *layout) conversions() []git.Setting {
	return l.pick("core.autocrlf", "core.eol", "core.filemode", "core.symlinks", "core.precomposeunicode", "core.attributesfile", "filter.")
}

// flavor differs between layouts that would check a revision out differently.
func (l *layout) flavor() string {
	return digest(formatConfig(l.conversions()), readText(filepath.Join(l.commonDir, "info", "attributes")))
}

func (l *layout) formatSettings() []git.Setting {
	if l.format == "sha1" {
		return []git.Setting{{Key: "core.repositoryformatversion", Value: "0"}}
	}
	return []git.Setting{{Key: "core.repositoryformatversion", Value: "1"}, {Key: "extensions.objectformat", Value: l.format}}
}

// promisors are the remotes from which a partial clone fetches what it lacks.
func (l *layout) promisors() []git.Setting {
	var settings []git.Setting
	for _, setting := range l.pick("remote.") {
		if remote, ok := strings.CutSuffix(setting.Key, ".promisor"); ok {
			settings = append(settings, l.pick(remote+".url", remote+".promisor", remote+".partialclonefilter")...)
		}
	}
	return settings
}

// storeSettings make the store treat files as the user's repository does, and run nothing from a tree.
func (l *layout) storeSettings(store string) []git.Setting {
	settings := slices.Concat(l.conversions(), l.pick("merge."), l.promisors())
	for i, setting := range settings {
		if isFilterCommand(setting) && !strings.HasPrefix(setting.Key, "filter.lfs.") {
			// A filter may be a script in the repository, and the tree's copy is the harness's to edit.
			settings[i].Value = `unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; cd "$` + checkoutVariable + `" || exit; ` + setting.Value
		}
	}
	return append(settings,
		// A file, so that not even git-lfs can install a hook under it.
		git.Setting{Key: "core.hooksPath", Value: filepath.Join(store, "HEAD")},
		git.Setting{Key: "core.fsmonitor", Value: "false"},
		git.Setting{Key: "core.splitIndex", Value: "false"},
		git.Setting{Key: "core.sparseCheckout", Value: "false"},
		git.Setting{Key: "core.ignoreCase", Value: "false"},
		git.Setting{Key: "core.ignoreStat", Value: "false"},
		git.Setting{Key: "core.safecrlf", Value: "false"},
		git.Setting{Key: "core.longpaths", Value: "true"},
		// Large files come from the user's own copies, never from a server that a tree's .lfsconfig names.
		git.Setting{Key: "lfs.url", Value: (&url.URL{Scheme: "file", Path: filepath.ToSlash(store)}).String()},
		git.Setting{Key: "lfs.storage", Value: "lfs"},
		git.Setting{Key: "lfs.skipdownloaderrors", Value: "true"},
	)
}

func isFilterCommand(setting git.Setting) bool {
	return strings.HasPrefix(setting.Key, "filter.") && setting.Value != "" &&
		slices.Contains([]string{".clean", ".smudge", ".process"}, filepath.Ext(setting.Key))
}

// privateSettings let a harness use git in its tree without the user's keys or remotes.
func (l *layout) privateSettings() []git.Setting {
	promisors := l.promisors()
	for i, setting := range promisors {
		if address, err := url.Parse(setting.Value); err == nil && strings.HasPrefix(address.Scheme, "http") {
			address.User = nil
			promisors[i].Value = address.String()
		}
	}
	return slices.Concat(l.formatSettings(), l.conversions(), l.pick("core.ignorecase"), promisors, noUpkeep, []git.Setting{
		{Key: "core.logAllRefUpdates", Value: "true"},
		{Key: "core.fsmonitor", Value: "false"},
		{Key: "core.longpaths", Value: "true"},
		{Key: "user.name", Value: cmp.Or(l.get("user.name"), "Troika")},
		{Key: "user.email", Value: cmp.Or(l.get("user.email"), "troika@localhost")},
		{Key: "commit.gpgSign", Value: "false"},
		{Key: "tag.gpgSign", Value: "false"},
	})
}

// formatConfig writes settings as a git configuration file.
func formatConfig(settings []git.Setting) string {
	var text strings.Builder
	for _, setting := range settings {
		last := strings.LastIndexByte(setting.Key, '.')
		section, subsection, nested := strings.Cut(setting.Key[:last], ".")
		if nested {
			section += " " + git.Quote(subsection)
		}
		fmt.Fprintf(&text, "[%s]\n\t%s = %s\n", section, setting.Key[last+1:], git.Quote(setting.Value))
	}
	return text.String()
}
