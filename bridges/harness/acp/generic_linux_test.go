package acp_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/bridges/harness/acp"
	"troika/e2e/model"
	"troika/e2e/rig"
	"troika/router/approval"
	"troika/router/config"
	"troika/router/cost"
)

func TestAnyAgentTakesConfigAlone(t *testing.T) {
	t.Parallel()
	w, server := rig.NewWorld(t), model.Start(t, model.Run("touch made"), model.Say("Made."))
	host := w.Host(acp.New("mine", config.Adapter{
		Bin: "kimi", Args: []string{"acp"}, State: []string{"~/.kimi-code"},
		Env: map[string]string{"KIMI_MODEL_NAME": "m", "KIMI_MODEL_API_KEY": key, "KIMI_MODEL_BASE_URL": server.URL},
	}, w.Env))
	result, err := host.Run(t.Context(), "Go")
	require.NoError(t, err)
	require.Equal(t, "Made.", result.Answer)
	require.Equal(t, []approval.Request{{Kind: approval.Command, Tool: "Bash", Detail: "touch made"}}, host.Seen().Asked)
	require.Equal(t, 2, host.Seen().Usage.Turns)
	require.Empty(t, host.Seen().Usage.Tokens, "it reports none, which is not 0")
}

func bareAgent(t *testing.T) string {
	script, err := os.ReadFile("testdata/bare-agent.js")
	require.NoError(t, err)
	return string(script)
}

func TestBareAgent(t *testing.T) {
	t.Parallel()
	w := rig.NewWorld(t)
	w.Write("agent.js", bareAgent(t))
	host := w.Host(acp.New("mine", config.Adapter{Bin: "node", Args: []string{"agent.js"}, Preset: "careful", Models: []string{"large"}}, w.Env))
	result, err := host.Run(t.Context(), "First")
	require.NoError(t, err)
	require.Equal(t, "large careful once | First", result.Answer)
	require.Equal(t, []approval.Request{{Kind: approval.Tool, Tool: "ls", Detail: "ls"}}, host.Seen().Asked, "a title is not trusted to be the command")
	require.Equal(t, cost.Usage{Turns: 2, USD: new(0.25), Tokens: map[string]cost.Tokens{"large": {Input: 100, CacheRead: 30, Output: 20}}}, host.Seen().Usage)

	host.Answer = func(context.Context, approval.Request) (approval.Answer, error) { return approval.Answer{}, nil }
	result, err = host.Run(t.Context(), "Second")
	require.NoError(t, err)
	require.Regexp(t, `(?s)^large careful cancelled \| Earlier you were asked:\nFirst.*Second$`, result.Answer)

	_, err = host.Run(t.Context(), strings.Repeat("long ", 20_000))
	require.NoError(t, err)
	require.Regexp(t, `(?s)First.*Second.*long.*You answered`, host.Seen().Conversation)
	require.Less(t, len(host.Seen().Conversation), 64<<10)

	broken := errors.New("the rules could not be read")
	host.Answer = func(context.Context, approval.Request) (approval.Answer, error) {
		return approval.Answer{Allow: true}, broken
	}
	_, err = host.Run(t.Context(), "Third")
	require.ErrorIs(t, err, broken)

	host.Request.Images = []string{"shot.png"}
	_, err = host.Run(t.Context(), "Fourth")
	require.ErrorContains(t, err, "takes no images")
}

func TestWrongProgramIsNamed(t *testing.T) {
	t.Parallel()
	w := rig.NewWorld(t)
	for script, want := range map[string]string{
		"cat":                           "does not speak ACP",
		"yes":                           `printed "y" in place of an answer`,
		"echo no such flag >&2; exit 2": "exited with 2 before it answered: no such flag",
		`read -r _; echo '{"id": 1, "result": {"protocolVersion": 7}}'; cat`: "version 7 of ACP",
	} {
		_, err := w.Host(acp.New("mine", config.Adapter{Bin: "sh", Args: []string{"-c", script}}, w.Env)).Run(t.Context(), strings.Repeat("long ", 100_000))
		require.ErrorContains(t, err, want)
	}
	require.Contains(t, acp.New("mine", config.Adapter{}, w.Env).Profile().Missing, "adapters.mine.bin")
}
