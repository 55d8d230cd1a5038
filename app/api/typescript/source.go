package typescript

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
)

const module = "troika/"

// source reads what reflection cannot see: the constants that make a string type an enumeration.
type source struct {
	root string
	// packages maps an import path, and then a type's name, to quoted values.
	packages map[string]map[string][]string
	err      error
}

func newSource(root string) *source {
	return &source{root: root, packages: map[string]map[string][]string{}}
}

func (s *source) constants(t reflect.Type) []string {
	folder, ours := strings.CutPrefix(t.PkgPath(), module)
	if !ours {
		return nil
	}
	if s.packages[folder] == nil {
		s.packages[folder] = s.read(folder)
	}
	return slices.Clone(s.packages[folder][t.Name()])
}

func (s *source) read(folder string) map[string][]string {
	found := map[string][]string{}
	paths, err := filepath.Glob(filepath.Join(s.root, folder, "*.go"))
	s.err = errors.Join(s.err, err)
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			s.err = errors.Join(s.err, err)
			continue
		}
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok && group.Tok == token.CONST {
				collect(group, found)
			}
		}
	}
	return found
}

func collect(group *ast.GenDecl, found map[string][]string) {
	for _, spec := range group.Specs {
		constant := spec.(*ast.ValueSpec)
		name, typed := constant.Type.(*ast.Ident)
		for _, value := range constant.Values {
			if literal, ok := value.(*ast.BasicLit); ok && typed {
				found[name.Name] = append(found[name.Name], literal.Value)
			}
		}
	}
}
