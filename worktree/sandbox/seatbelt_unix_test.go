//go:build unix

package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/credentials/environ"
)

func TestSeatbeltProfilePutsTheDeeperRuleLast(t *testing.T) {
	home, _ := resolve(t.TempDir())
	for _, folder := range []string{".ssh", `data/trees/a "b"`, ".vendor", "checkout"} {
		require.NoError(t, os.MkdirAll(filepath.Join(home, folder), 0o700))
	}
	policy := Policy{
		Tree: home + `/data/trees/a "b"`, Checkout: home + "/checkout", Env: environ.Env{"HOME=" + home},
		Hide: []string{"~/data"}, Write: []string{"~/.vendor"}, Protect: []string{"~/.vendor/settings.json"}, Gateway: "gateway",
	}
	profile := (&launch{policy: policy, view: newView(policy)}).seatbeltProfile(8123)
	rest := strings.ReplaceAll(profile, home, "~")
	for _, rule := range []string{
		`(deny file-write* (subpath "/"))`,
		`(deny network-outbound (remote unix-socket (subpath "/")))`,
		`(deny file-read-data (subpath "~/.ssh"))`,
		`(allow file-write* (subpath "~/.vendor"))`,
		`(deny file-write* (subpath "~/checkout"))`,
		`(deny file-read-data (subpath "~/data"))`,
		`(allow file-write* (subpath "~/data/trees/a \"b\""))`,
		`(allow file-read-data (literal "~/data/trees"))`,
		`(deny file-write* (subpath "~/.vendor/settings.json"))`,
		`(deny file-write-unlink (literal "~/.vendor"))`,
		`(deny network-outbound (remote ip "*:*"))`,
		`(allow network-outbound (remote ip "localhost:8123"))`,
	} {
		var found bool
		_, rest, found = strings.Cut(rest, rule)
		require.True(t, found, "%s is missing or out of order in\n%s", rule, profile)
	}
	require.NotContains(t, profile, "mDNSResponder")
}
