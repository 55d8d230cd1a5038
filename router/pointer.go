package router

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"troika/worktree"
)

// folderVars are the placeholders that follow from the tree alone.
func folderVars(tree string) map[string]string {
	return map[string]string{
		"WORKTREE": tree, "PROMPT_FILE": filepath.Join(tree, worktree.BriefFile),
		"WORKTREE_ENCODED": strings.ReplaceAll(url.QueryEscape(tree), "+", "%20"),
		// One line, since a chat box sends at a line break.
		"POINTER": fmt.Sprintf("You have a new task. Work only in the folder %s and read %s there afresh: it has the task, and how to report when you are done.", tree, worktree.BriefFile),
	}
}
