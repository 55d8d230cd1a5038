package stories

import (
	"testing"

	"troika/router/task"
)

func TestCopyTakesBraces(t *testing.T) {
	w := worldWith(t, "test -e .env.dev -a -e .env.test -a ! -e .env.prod", "max_attempts: 1\ncopy: ['.env.{dev,test}']")
	w.Write(".gitignore", ".env.*\n")
	for _, name := range []string{".env.dev", ".env.test", ".env.prod"} {
		w.Write(name, "")
	}
	w.Expect(task.Answered, "run", "go")
}

func TestARuleOnAPathOfTheCheckoutHoldsInTheTree(t *testing.T) {
	w := worldWith(t, "", "")
	w.Config("adapters:\n" + shellAdapter("mine", "touch new") + "approvals: {deny: ['Edit(" + w.Path("new") + ")']}")
	w.Troika("run", "--land", "go")
	w.Expect(task.Review, "show")
}
