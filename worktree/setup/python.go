package setup

import (
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// testGroups are the usual names of a project's dependencies for testing.
var testGroups = []string{"dev", "test", "tests", "testing"}

type pyproject struct {
	Project *struct {
		Extras map[string]any `toml:"optional-dependencies"`
	} `toml:"project"`
	Groups map[string]any `toml:"dependency-groups"`
	Tool   map[string]any `toml:"tool"`
}

// python gives every tree a virtualenv of its own, and runs tests with that
// interpreter. Any other may hold an editable install of the user's checkout,
// and would test that code instead.
func python(p project) *steps {
	var config pyproject
	_ = toml.Unmarshal([]byte(p.read("pyproject.toml")), &config)
	system, own := "python3", ".venv/bin/python"
	if runtime.GOOS == "windows" {
		system, own = "python", ".venv/Scripts/python"
	}
	requirements := requirementFiles(p)
	extras := namesIn(config.extras())
	found := &steps{workspace: true}
	var declared, addPytest string
	switch {
	case p.has("uv.lock"), config.Tool["uv"] != nil:
		sync := "uv sync"
		if p.has("uv.lock") {
			sync += " --frozen"
		}
		if strings.Contains(p.read("pyproject.toml"), "[tool.uv.workspace]") {
			sync += " --all-packages"
		}
		found.setup = []string{sync + flags("--extra", extras) + flags("--group", namesIn(config.Groups))}
		addPytest = "uv pip install --python " + own + " pytest"
	case p.has("poetry.lock"), config.Tool["poetry"] != nil:
		// Poetry installs into the .venv that it finds, and so not into an active conda or pyenv environment.
		found.setup = []string{system + " -m venv .venv", `VIRTUAL_ENV="$PWD/.venv" poetry install` + flags("--extras", extras)}
	case config.Project != nil, p.has("setup.py"), len(requirements) > 0:
		found.setup = []string{system + " -m venv .venv"}
		install := flags("-r", requirements)
		if config.Project != nil || p.has("setup.py") {
			install += " -e " + quote("."+strings.TrimSuffix("["+strings.Join(extras, ",")+"]", "[]"))
		}
		found.setup = append(found.setup, own+" -m pip install"+install)
		for _, name := range requirements {
			declared += p.read(name)
		}
	case p.dir != "":
		return nil
	default:
		own, found.workspace, p = system, false, withoutPythonProjects(p)
	}
	runner := testRunner(p)
	if runner == "pytest" && !strings.Contains(declared, "pytest") && !config.installsPytest(p) {
		if found.setup == nil {
			return nil // It takes a dependency that the project does not declare.
		}
		if addPytest == "" {
			addPytest = own + " -m pip install pytest"
		}
		found.setup = append(found.setup, addPytest)
	}
	switch {
	case runner == "" && found.setup == nil:
		return nil
	case p.has("manage.py") && runner != "pytest" && runner != "":
		found.checks, found.tests = []string{own + " manage.py test"}, true
	case runner != "":
		found.checks, found.tests = []string{own + " -m " + runner}, true
	}
	return found
}

// withoutPythonProjects leaves out the folders whose tests run in a virtualenv of their own.
func withoutPythonProjects(p project) project {
	for _, folder := range p.folders() {
		if python(folder) != nil {
			p.files = slices.DeleteFunc(slices.Clone(p.files), func(file string) bool { return strings.HasPrefix(file, folder.dir) })
		}
	}
	return p
}

func (c pyproject) extras() map[string]any {
	if c.Project == nil {
		return nil
	}
	return c.Project.Extras
}

// installsPytest reports whether a lock file or an installed extra brings pytest.
func (c pyproject) installsPytest(p project) bool {
	for _, name := range namesIn(c.extras()) {
		if strings.Contains(fmt.Sprint(c.extras()[name]), "pytest") {
			return true
		}
	}
	return strings.Contains(p.read("uv.lock")+p.read("poetry.lock"), `name = "pytest"`)
}

func namesIn(groups map[string]any) []string {
	return slices.DeleteFunc(slices.Clone(testGroups), func(name string) bool { return groups[name] == nil })
}

func flags(flag string, values []string) (line string) {
	for _, value := range values {
		line += " " + flag + " " + quote(value)
	}
	return line
}

func requirementFiles(p project) []string {
	names := []string{"requirements.txt"}
	for _, group := range testGroups {
		names = append(names, "requirements-"+group+".txt", "requirements_"+group+".txt", group+"-requirements.txt", "requirements/"+group+".txt")
	}
	return slices.DeleteFunc(names, func(name string) bool { return !p.has(name) })
}

// testRunner returns the module and arguments that run the project's tests, or "" when it has none.
func testRunner(p project) string {
	at := slices.IndexFunc(p.files, func(file string) bool {
		name := path.Base(file)
		return strings.HasSuffix(name, "_test.py") || name == "tests.py" || strings.HasPrefix(name, "test_") && strings.HasSuffix(name, ".py")
	})
	if at < 0 {
		return ""
	}
	first := strings.TrimPrefix(p.files[at], p.dir)
	configured := p.has("pytest.ini") || p.has("conftest.py") || strings.Contains(p.read("pyproject.toml"), "pytest")
	if source := p.read(first); configured || !strings.Contains(source, "TestCase") || strings.Contains(source, "pytest") {
		return "pytest"
	}
	// Discovery enters only packages, and before Python 3.12 it passes when it finds no test.
	runner, dir := "unittest discover", path.Dir(first)
	for dir != "." && p.has(dir+"/__init__.py") {
		dir = path.Dir(dir)
	}
	if dir != "." {
		runner += " -s " + quote(dir)
	}
	if strings.HasSuffix(first, "_test.py") {
		runner += " -p '*_test.py'"
	}
	return runner
}
