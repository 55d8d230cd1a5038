package stories

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/app/api"
	"troika/e2e/rig"
	"troika/router/task"
)

func TestHelpVersionAndCompletionNeedNoHomeAndTakeJSON(t *testing.T) {
	w := worldWith(t, ``, "")
	env := w.Env
	defer func() { w.Env = env }()
	w.Env = w.Env.Without("HOME", "TROIKA_HOME")
	type help struct {
		Command  string
		Flags    []struct{ Name string }
		Commands []help
	}
	for want, lines := range map[string][][]string{
		"troika":          {{}, {"help"}, {"--help"}},
		"troika plan":     {{"help", "plan"}},
		"troika plan run": {{"help", "plan", "run"}, {"plan", "run", "-h"}},
	} {
		for _, args := range lines {
			var printed help
			require.Zero(t, w.JSON(&printed, args...), args)
			require.Equal(t, want, printed.Command)
			require.Contains(t, printed.Flags, struct{ Name string }{"repo"})
		}
	}
	for _, asked := range []string{"version", "--version"} {
		require.Equal(t, "troika version "+api.Version+"\n", w.Troika(asked).Stdout)
		require.JSONEq(t, `{"version": "`+api.Version+`"}`, w.Troika(asked, "--json").Stdout)
	}
	require.Contains(t, w.Troika("completion", "zsh").Stdout, "#compdef troika")

	refused(t, w, `the nearest is "land"`, "help", "lnad")
	refused(t, w, `the nearest is "run"`, "rn")
	refused(t, w, `the nearest is "ls"`, "secret", "list")
	refused(t, w, "write `troika plan run FILE`", "plan", "run")
	refused(t, w, "write `troika completion bash|", "completion", "csh")
}

func TestIDAfterTwoDashesIsStillTheID(t *testing.T) {
	w := worldWith(t, `cat > asked.txt`, "")
	older := w.Expect(task.Review, "run", "one")
	w.Expect(task.Review, "run", "two")
	require.Equal(t, older.ID, w.Expect(task.Discarded, "discard", "--", string(older.ID)).ID)
	w.Task("reply", "--", "-three")
	w.Expect(task.Review, "wait")
	refused(t, w, "nothing.txt", "land", "--", "nothing.txt")
	require.Empty(t, w.Expect(task.Review, "show").Error)
	w.Expect(task.Landed, "land", "--", "asked.txt")
	require.Contains(t, w.Read("asked.txt"), "-three")
}

func TestValueThatAScriptHasLostIsRefused(t *testing.T) {
	w := worldWith(t, `touch one two`, "")
	id := string(w.Expect(task.Review, "run", "go").ID)
	refused(t, w, "path is empty", "land", id, "--", "")
	refused(t, w, "--revision is empty", "land", id, "--revision", "")
	w.Expect(task.Review, "show")
}

func TestPatchThatIsNotUTF8IsExactAsJSON(t *testing.T) {
	w := worldWith(t, `printf '\326\320\316\304\n' > gbk.txt`, "")
	w.Expect(task.Review, "run", "go")
	var printed struct {
		Patch *string
		Exact []byte `json:"patch_base64"`
	}
	require.NoError(t, json.Unmarshal([]byte(w.Troika("diff", "--json").Stdout), &printed))
	require.Nil(t, printed.Patch)
	require.Equal(t, w.Troika("diff").Stdout, string(printed.Exact))
}

func TestOutputThatCannotBeWrittenIsNotBlamedOnTheEngine(t *testing.T) {
	w := worldWith(t, `touch new`, "")
	w.Expect(task.Review, "run", "go")
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	require.NoError(t, err)
	defer full.Close()
	var complaint strings.Builder
	cmd := w.Command("diff")
	cmd.Stdout, cmd.Stderr = full, &complaint
	require.Error(t, cmd.Run())
	require.Contains(t, complaint.String(), "no space left")
}

func TestEngineOfADeletedHomeLeavesItsSuccessorReachable(t *testing.T) {
	w := worldWith(t, ``, "")
	old := w.Command("serve", "--json")
	output, err := old.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, old.Start())
	var status api.EngineStatus
	require.NoError(t, json.NewDecoder(output).Decode(&status))
	require.Equal(t, old.Process.Pid, status.PID)

	require.NoError(t, os.Rename(w.TroikaHome, w.TroikaHome+".deleted"))
	w.Config("")
	successor := w.EnginePID()
	require.NoError(t, old.Process.Signal(os.Interrupt))
	require.NoError(t, old.Wait())
	require.Equal(t, successor, w.EnginePID())
}

func TestHomeMayBeLongerThanASocketsPath(t *testing.T) {
	t.Parallel()
	w := rig.NewWorld(t)
	w.TroikaHome = filepath.Join(w.Root, strings.Repeat("很长的 名字", 12))
	w.Env = w.Env.With("TROIKA_HOME=" + w.TroikaHome)
	w.Config("adapters:\n" + shellAdapter("mine", "touch new"))
	w.Expect(task.Landed, "run", "--land", "go")
}

func TestFiguresThatAProgramLeavesOutStayNull(t *testing.T) {
	w := worldWith(t, `mkdir .router-artifacts; echo '{"usd": 1, "tokens_in": 5}' > .router-artifacts/cost.json`, "")
	done := w.Expect(task.Answered, "run", "go")
	require.Equal(t, new(int64(5)), done.Cost.TokensIn)
	require.Nil(t, done.Cost.TokensOut)
	require.Nil(t, done.Cost.TokensCached)
	require.Contains(t, w.Read(filepath.Join(done.Artifacts, "result.json")), `"turns": null`)
	require.Zero(t, w.Troika("stats").Code)
}

func TestCommandsWorkFromATreeThatHasBeenFreed(t *testing.T) {
	w := worldWith(t, `mkdir new; touch new/file`, "")
	tree := w.Expect(task.Review, "run", "go").Worktree
	cmd := w.Command()
	cmd.Path, cmd.Args, cmd.Dir = "/bin/bash", []string{"bash", "-c", `cd new; rm -r "$PWD"; troika ls`}, tree
	require.Contains(t, w.Run(cmd).Stdout, "review")
}

func TestShellCompletesTasksStatesAndAdapters(t *testing.T) {
	w := worldWith(t, `touch new`, "")
	id := w.Expect(task.Review, "run", "go").ID
	for want, words := range map[string][]string{
		string(id) + "\treview: go": {"land"}, "waiting": {"ls", "--state"}, "mine": {"run", "--adapter"}, "retry": {"help", "plan"},
	} {
		require.Contains(t, w.Troika(slices.Concat([]string{"__complete"}, words, []string{""})...).Stdout, want)
	}
}
