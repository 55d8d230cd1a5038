package config

import (
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router/approval"
	"troika/router/glob"
)

func TestAPatternCoversWhatItPlainlyMeans(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		matches       bool
	}{
		{"app/[id]/**", "app/[id]/page.tsx", true}, {"app/[[...slug]]", "app/[[...slug]]/page.tsx", true},
		{"app/[id]/**.tsx", "app/[id]/a/page.tsx", true}, {"app/[id]", "app/[name]/page.tsx", false}, {"*.[ch]", "a/b.c", true},
		{"src/**.ts", "src/a.ts", true}, {"src/**.ts", "src/api/a.ts", true}, {"src/**.ts", "lib/a.ts", false},
		{"{src/,lib/}", "lib/a.ts", true}, {"{src/,lib/}", "docs/a.ts", false}, {"{./src,./lib}", "src/a.ts", true},
		{"*.{ts, js}", "a/b.js", true}, {"{*.lock,src/gen}", "web/yarn.lock", true}, {"{a,b/{c/,d/}}", "b/d/e", true},
		{"{src,}", "lib/a.ts", false}, {`\{a,b\}`, "{a,b}/c", true}, {"[{]a,b[}]", "{a,b}/c", true},
	} {
		require.Equal(t, c.matches, glob.Matcher(c.pattern)(c.name), "%s on %s", c.pattern, c.name)
		denied := approval.Rules{Deny: []string{"Edit(" + c.pattern + ")"}}.RestrictedEdits("")
		require.Equal(t, c.matches, denied(c.name), "Edit(%s) on %s", c.pattern, c.name)
	}
}

func TestAPatternThatCouldMatchNothingIsRefused(t *testing.T) {
	for pattern, refused := range map[string]bool{
		"!docs/**": true, `src\api`: true, `src\*.ts`: true, "*.ts, *.js": true, `"src"`: true, "../lib": true,
		"src/@(a|b)": true, "*.(ts|js)": true, "*.js?(x)": true, "src/!(gen)": true, "{src,!gen}": true, "~/src": true,
		"app/(auth)/**": false, "app/@modal/(.)photo": false, "*(1).png": false, `a\|b`: false,
		`app/\[id\]`: false, "my docs/": false, "*.{ts,js}": false, "app/[...slug]": false, `a\, b`: false, `\!x`: false,
	} {
		for _, setting := range []string{
			"checks: [{run: make, paths: ['" + pattern + "']}]",
			"rules: [{if: {touch_paths: ['" + pattern + "']}, then: {adapter: a}}]",
			"approvals: {deny: ['Edit(" + pattern + ")']}",
		} {
			_, err := Read(saved(t, setting))
			require.Equal(t, refused, err != nil, "%s: %v", setting, err)
		}
	}
	require.Error(t, approval.Rules{Deny: []string{"Read（.env）"}}.Validate())
	require.Error(t, approval.Rules{Deny: []string{"Edit(.)"}}.Validate())
	require.True(t, approval.Rules{Deny: []string{"Edit( src/ )"}}.RestrictedEdits("")("src/a"))
}

func TestCopyRefusesWhatItCouldNotReach(t *testing.T) {
	for pattern, refused := range map[string]bool{"~/.npmrc": true, "../.env": true, ".env.@(a|b)": true, "!.env.prod": false, "/.env": false} {
		_, err := Read(saved(t, "copy: ['"+pattern+"']"))
		require.Equal(t, refused, err != nil, "%s: %v", pattern, err)
	}
}
