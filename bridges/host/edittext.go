package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"troika/credentials/environ"
)

// EditText lets the user change a text in $VISUAL or $EDITOR, and gives what they
// saved to use. If that fails, the file is kept and the error names it.
func EditText(ctx context.Context, env environ.Env, text string, use func(saved []byte) error) error {
	editor, err := chosenEditor(env)
	if err != nil {
		return err
	}
	if len(editor) == 0 {
		editor = []string{"vi"}
		if runtime.GOOS == "windows" {
			editor = []string{"notepad"}
		}
	}
	file, err := os.CreateTemp("", "troika-*.md")
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err == nil {
		err = editInTerminal(ctx, env, filepath.Dir(file.Name()), editor, filepath.Base(file.Name()))
	}
	var saved []byte
	if err == nil {
		saved, err = os.ReadFile(file.Name())
	}
	if err == nil {
		err = use(saved)
	}
	if err != nil {
		return fmt.Errorf("%w (your text is in %s)", err, file.Name())
	}
	return os.Remove(file.Name())
}
