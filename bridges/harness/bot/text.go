package bot

import (
	"strings"

	"troika/bridges/harness"
	"troika/router/run"
)

// expandForChat fills in a Feishu text. A tag that the user wrote in the template
// works; one that comes with the task's words is left as harmless text.
func expandForChat(courier *harness.Courier, request run.Request, key, template string) (string, error) {
	pieces := strings.Split(template, "<")
	for i, piece := range pieces {
		filled, err := courier.Expand(request, key, piece)
		if err != nil {
			return "", err
		}
		pieces[i] = strings.ReplaceAll(filled, "<", "＜")
	}
	return strings.Join(pieces, "<"), nil
}
