package gittest

import (
	"fmt"
	"strconv"
	"strings"
)

// Numbered is twenty lines that each hold their number. An edit such as "3 mine" replaces the line that it starts with.
func Numbered(edits ...string) string {
	lines := make([]string, 20)
	for i := range lines {
		lines[i] = fmt.Sprintln(i + 1)
	}
	for _, edit := range edits {
		n, _ := strconv.Atoi(strings.Fields(edit)[0])
		lines[n-1] = edit + "\n"
	}
	return strings.Join(lines, "")
}
