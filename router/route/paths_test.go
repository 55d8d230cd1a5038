package route_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func touches(t *testing.T, pattern, text string) bool {
	request := ruled(t, "rules: [{if: {touch_paths: '"+pattern+"'}, then: {adapter: careful}}]", text)
	request.Root = filepath.FromSlash("/my billing")
	request.Files = func() []string {
		return []string{"Design Notes/keys.md", "Design Notes/old plan.md", "项目 文档/说明.md", "Notes/todo.md", "src/api/x.ts"}
	}
	return decide(nil, request).Rule != nil
}

func TestTouchPathsFindsANameWithASpace(t *testing.T) {
	require.True(t, touches(t, "Design Notes", "Tidy the design notes"))
	require.True(t, touches(t, "Design Notes/*.md", "Shorten Design Notes/old plan.md"))
	require.True(t, touches(t, "Design Notes/*.md", strings.Repeat("Later. ", 100)+"Shorten Design Notes/old plan.md"))
	require.True(t, touches(t, "项目 文档/*.md", "修改项目 文档/说明.md"))
	require.False(t, touches(t, "Design Notes", "Shorten Notes/todo.md and write plan.md"))
}

func TestTouchPathsReadsAnAbsolutePathFromTheCheckout(t *testing.T) {
	text := filepath.FromSlash("It throws at /my billing/src/api/x.ts:12")
	require.True(t, touches(t, "./src/api", text))
	require.False(t, touches(t, "billing", text), "the checkout's own name is no part of it")
	require.False(t, touches(t, "./src/api", filepath.FromSlash("Copy /old/my billing/src/api/y.ts")))
}
