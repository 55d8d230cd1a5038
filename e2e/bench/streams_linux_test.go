package bench

import (
	"fmt"
	"strings"
	"testing"

	"troika/e2e/rig"
)

// protocol is what a script prints to pass for a harness. Its opening starts a
// reply that never ends, so that the whole log is one turn.
type protocol struct {
	kind string
	// opening is the shell's part before the work, and closing the last line.
	opening, closing string
	// piece is a streamed word, and call a tool's call and its result. In result, %s is the tool's output.
	piece, call, result string
}

var claudeStream = protocol{
	kind:    "claude-native",
	opening: `echo '{"type":"stream_event","event":{"type":"message_start","message":{"id":"m","model":"opus"}}}'`,
	piece:   `{"type":"stream_event","event":{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"a word "}},"session_id":"s"}`,
	call:    `{"type":"assistant","message":{"id":"m","model":"opus","usage":{"input_tokens":9},"content":[{"type":"tool_use","id":"c","name":"Bash","input":{"command":"ls"}}]}}`,
	result:  `{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"c","content":"%s"}]}}`,
	closing: `{"type":"result","subtype":"success","result":"done"}`,
}

var acpStream = protocol{
	kind: "acp",
	opening: `read -r _; echo '{"id":1,"result":{"protocolVersion":1}}'; read -r _; echo '{"id":2,"result":{"sessionId":"s"}}'; read -r _
		echo '` + acpUpdate(`"tool_call","toolCallId":"open"`) + `'`,
	piece:   acpUpdate(`"agent_message_chunk","content":{"type":"text","text":"a word "}`),
	call:    acpUpdate(`"tool_call","toolCallId":"c","kind":"execute","status":"pending","rawInput":{"command":"ls"}`),
	result:  acpUpdate(`"tool_call_update","toolCallId":"c","status":"completed","content":[{"type":"content","content":{"text":"%s"}}]`),
	closing: `{"id":3,"result":{"stopReason":"end_turn"}}`,
}

func acpUpdate(fields string) string {
	return `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":` + fields + `}}}`
}

// log prepares a run that prints small lines: twenty pieces and a tool's use, again and again.
func (p protocol) log(b *testing.B) func(*rig.World, int) func() {
	round := strings.Repeat(p.piece+"\n", 20) + p.call + "\n" + fmt.Sprintf(p.result, "README.md")
	return func(w *rig.World, megabytes int) func() {
		return p.play(b, w, fmt.Sprintf("yes '%s' | head -n %d", round, megabytes<<20/len(round)*(1+strings.Count(round, "\n"))))
	}
}

// message prepares a run with one large result of a tool.
func (p protocol) message(b *testing.B) func(*rig.World, int) func() {
	before, after, _ := strings.Cut(p.result, "%s")
	return func(w *rig.World, megabytes int) func() {
		return p.play(b, w, fmt.Sprintf(`printf %%s '%s'; yes 'a line of output\n' | tr -d '\n' | head -c %d; echo '%s'`, before, megabytes<<20/18*18, after))
	}
}

func (p protocol) play(b *testing.B, w *rig.World, work string) func() {
	return loopOf(b, w, p.kind, fmt.Sprintf("%s\n%s\necho x >> README.md; echo '%s'", p.opening, work, p.closing))
}
