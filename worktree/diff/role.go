package diff

import (
	"path"
	"slices"
	"strings"
)

var (
	lockNames   = []string{"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "bun.lockb", "go.sum", "go.work.sum", "packages.lock.json", "Package.resolved", "gradle.lockfile"}
	ciNames     = []string{".gitlab-ci.yml", ".travis.yml", ".drone.yml", "azure-pipelines.yml", "bitbucket-pipelines.yml", "appveyor.yml", "Jenkinsfile"}
	ciFolders   = []string{".github/workflows/", ".github/actions/", ".gitea/workflows/", ".circleci/", ".buildkite/", ".woodpecker/", ".ci/"}
	testFolders = []string{"test", "tests", "__tests__", "__snapshots__", "spec", "testdata", "e2e"}
	testEndings = []string{"_test", "_spec", ".test", ".spec", "Test", "Tests"}
	imageKinds  = []string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".ico"}
)

// IsLock reports whether a file's name is that of a package manager's lock file.
func IsLock(name string) bool {
	return strings.HasSuffix(name, ".lock") || slices.Contains(lockNames, name)
}

// RoleOf tells from its path what a file is for.
func RoleOf(file string) Role {
	dir, name := path.Split(file)
	stem := strings.TrimSuffix(name, path.Ext(name))
	switch {
	case IsLock(name):
		return Lock
	case slices.Contains(imageKinds, strings.ToLower(path.Ext(name))):
		return Image
	case slices.Contains(ciNames, name), slices.ContainsFunc(ciFolders, func(folder string) bool { return strings.HasPrefix(dir, folder) }):
		return CI
	case strings.HasPrefix(name, "test_"), stem == "test", stem == "tests", stem == "conftest",
		slices.ContainsFunc(testEndings, func(ending string) bool { return strings.HasSuffix(stem, ending) }),
		slices.ContainsFunc(testFolders, func(folder string) bool { return strings.Contains("/"+dir, "/"+folder+"/") }):
		return Test
	}
	return Source
}
