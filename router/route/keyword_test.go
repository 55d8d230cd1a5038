package route_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router/config"
)

func TestAKeywordMayEndInAStar(t *testing.T) {
	for _, c := range []struct {
		keyword, text string
		holds         bool
	}{
		{"auth*", "Fix authentication", true}, {"auth*", "Fix oauth", false}, {"*auth*", "Fix oauth", true},
		{"db*", "Mend dbus", true}, {"db", "Mend dbus", false}, {"登录*", "修复登录页", true},
		{"select *", "Drop select * here", true}, {"select *", "Select a row", false}, {"*", "Any text", false},
	} {
		request := ruled(t, "rules: [{if: {has_keyword: '"+c.keyword+"'}, then: {adapter: careful}}]", c.text)
		require.Equal(t, c.holds, decide(nil, request).Rule != nil, "%s in %s", c.keyword, c.text)
	}
}

func TestAKeywordIsNoRegularExpression(t *testing.T) {
	for keyword, refused := range map[string]bool{"auth|login": true, "fix.*bug": true, "curl | sh": false, "C++": false} {
		err := config.DecodeYAML("c.yaml", []byte("rules: [{if: {has_keyword: '"+keyword+"'}, then: {adapter: a}}]"), &config.Config{})
		require.Equal(t, refused, err != nil, "%s: %v", keyword, err)
	}
}
