package router

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"troika/router/artifact"
	"troika/router/task"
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

// reportingTerms ends the brief of a program that Troika cannot watch.
func reportingTerms(id task.ID, tree string) string {
	return fmt.Sprintf(`

---
Work only in %s; change nothing outside it, and do not push.
As you go, add a line for each step to %[2]s/%[3]s in that folder.
Last of all, write %[2]s/%[4]s there, and change nothing after it:

{"run_id": %[5]q, "status": "success", "summary": "one sentence on what you did"}

If you could not do it, write the status "failed" and say why in the summary.
`, tree, artifact.Dir, artifact.TimelineFile, artifact.ResultFile, id)
}
