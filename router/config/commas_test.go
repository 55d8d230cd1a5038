package config

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAChineseCommaDoesNotJoinAListInSilence(t *testing.T) {
	for _, content := range []string{
		"approvals: {deny: [git push *，rm *]}",
		"rules: [{if: {has_keyword: [安全、支付]}, then: {adapter: a}}]",
		"copy: .env、.npmrc",
	} {
		_, err := Read(saved(t, content))
		require.Error(t, err, content)
	}
	path := saved(t, "setup:\n  - echo 一，二\ncopy: ['一、概述']\n")
	require.NoError(t, Set(path, map[string]any{"copy": []string{"一、概述", "二、安装"}}))
	require.Equal(t, []string{"一、概述", "二、安装"}, mustLoad(t, Files{User: path}).Copy)
}
