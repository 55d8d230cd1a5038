package toolbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"troika/router/approval"
	"troika/router/config"
	"troika/worktree/sandbox"
)

const (
	largestScript = 64 << 10
	largestOutput = 1 << 20
)

// interpreter runs the scripts of one language.
type interpreter struct{ language, program, extension string }

var interpreters = []interpreter{{"sh", "sh", ".sh"}, {"bash", "bash", ".bash"}, {"python", "python3", ".py"}, {"node", "node", ".js"}}

type scriptArguments struct {
	Language string `json:"language" jsonschema:"sh, bash, python or node"`
	Code     string `json:"code"`
}

// scriptTools is empty where no sandbox can hold a script.
func (b *Box) scriptTools() []tool {
	if !sandbox.Available().CutsNetwork() {
		return nil
	}
	return []tool{define("script.run", "Run a short script to count, filter or compare data without reading it all. "+
		"It starts in the working tree, which is read-only, with no network and limited time and memory. "+
		"Only stdout and the exit code come back, so print errors to stdout.", b.prepareScript)}
}

func (b *Box) prepareScript(given scriptArguments) (action, error) {
	i := slices.IndexFunc(interpreters, func(each interpreter) bool { return each.language == given.Language })
	if i < 0 {
		return action{}, fmt.Errorf("the language %.40q is not known; use sh, bash, python or node", given.Language)
	}
	if len(given.Code) > largestScript {
		return action{}, fmt.Errorf("the script is over %d KB; have it read its data from the files", largestScript>>10)
	}
	request := approval.Request{Detail: given.Code, Reason: "A script in " + given.Language + ", with no network and a read-only tree"}
	return action{request, func(ctx context.Context) (output, error) { return b.runScript(ctx, interpreters[i], given.Code) }}, nil
}

func (b *Box) runScript(ctx context.Context, with interpreter, code string) (output, error) {
	digest := sha256.Sum256([]byte(code))
	path := filepath.Join(b.Records, "scripts", fmt.Sprintf("%s-%x%s", time.Now().UTC().Format("20060102-150405.000"), digest[:4], with.extension))
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return output{}, err
	}
	if err := os.WriteFile(path, []byte(code), 0o600); err != nil {
		return output{}, err
	}
	limits, base := b.Config.Toolbox.Scripts, b.Policy
	// Named one by one, so that no grant of writing, a socket or a variable comes along.
	policy := sandbox.Policy{
		Tree: base.Tree, Checkout: base.Checkout, Env: base.Env, Hide: base.Hide, Read: append(slices.Clip(base.Read), path),
		ReadOnlyTree: true, Offline: true, MemoryMB: cmp.Or(limits.MemoryMB, 1024),
	}
	out := output{script: path}
	source, input := path, ""
	if with.program == "node" {
		// Given a file, it would look for ./package.json and node_modules beside that, not in the tree.
		source, input = "-", code
	}
	process, err := b.start(policy, sandbox.Command{Path: with.program, Args: []string{source}})
	if err != nil {
		return out, err
	}
	limit := config.DurationOr(limits.Timeout, 30*time.Second)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it ran for more than %s", limit))
	defer cancel()
	defer context.AfterFunc(ctx, process.Stop)()
	_, _ = io.WriteString(process.Stdin(), input) // the exit code says how it went
	_ = process.Stdin().Close()
	printed, _ := io.ReadAll(io.LimitReader(process.Stdout(), largestOutput+1)) // the exit code says how it went
	var stopped error
	if len(printed) > largestOutput {
		printed, stopped = printed[:largestOutput], errors.New("it printed more than 1 MB")
		process.Stop()
	}
	exit := process.Wait()
	status := fmt.Sprintf("exit code %d", exit)
	if stopped = cmp.Or(stopped, context.Cause(ctx)); stopped != nil {
		status = "stopped: " + stopped.Error()
	}
	out.text, out.failed = status+"\n"+strings.ToValidUTF8(string(printed), "\uFFFD"), exit != 0 || stopped != nil
	_ = os.WriteFile(path+".out", []byte(b.Secrets.Mask(out.text)), 0o600) // a replay can do without
	return out, nil
}
