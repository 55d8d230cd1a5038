package route_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func touches(t *testing.T, pattern, text string) bool {
	request := ruled(t, "rules: [{if: {touch_paths: '"+pattern+"'}, then: {adapter: careful}}]", text)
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
