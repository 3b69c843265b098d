package docs

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sources returns the Go files under some folders of the repository, tests aside.
func sources(t *testing.T, folders ...string) (paths []string) {
	t.Helper()
	for _, folder := range folders {
		require.NoError(t, filepath.WalkDir(filepath.Join("..", folder), func(path string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
				paths = append(paths, filepath.ToSlash(path))
			}
			return err
		}))
	}
	return paths
}

// namedFrom gives the package through which users reach a leaf's types.
var namedFrom = map[string]string{"jobtype": "jobs", "jobconfig": "jobs"}

// options returns, by type such as "jobs.Config", the exported fields of each
// public struct and its methods that return a changed copy.
func options(t *testing.T) map[string][]string {
	t.Helper()
	found := map[string][]string{}
	for _, path := range sources(t, "saga", "migrations", "jobs", "web", "db/participant", "db/outbox") {
		if strings.Contains(path, "/internal/") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		add := func(owner string, name *ast.Ident) {
			if ast.IsExported(owner) && name.IsExported() {
				key := cmp.Or(namedFrom[file.Name.Name], file.Name.Name) + "." + owner
				found[key] = append(found[key], name.Name)
			}
		}
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.TypeSpec:
				if fields, ok := node.Type.(*ast.StructType); ok {
					for _, field := range fields.Fields.List {
						for _, name := range field.Names {
							add(node.Name.Name, name)
						}
					}
				}
			case *ast.FuncDecl:
				if node.Recv != nil && node.Type.Results.NumFields() == 1 {
					result, isPointer := node.Type.Results.List[0].Type.(*ast.StarExpr)
					if owner := typeName(node.Recv.List[0].Type); isPointer && owner == typeName(result) {
						add(owner, node.Name)
					}
				}
			}
		}
	}
	return found
}

func typeName(expr ast.Expr) string {
	for node := range ast.Preorder(expr) {
		if name, ok := node.(*ast.Ident); ok {
			return name.Name
		}
	}
	return ""
}

var (
	firstCell = regexp.MustCompile(`(?m)^\| ([^|]*)\|`)
	quoted    = regexp.MustCompile("`([^`]+)`")
)

// listed returns, by heading, the names in the first column of the reference's tables.
func listed(t *testing.T) map[string][]string {
	t.Helper()
	found := map[string][]string{}
	for section := range strings.SplitSeq(read(t, "reference.md"), "\n#") {
		title, body, _ := strings.Cut(section, "\n")
		title = strings.Trim(title, "# `")
		for _, cell := range firstCell.FindAllStringSubmatch(body, -1) {
			for _, name := range quoted.FindAllStringSubmatch(cell[1], -1) {
				found[title] = append(found[title], name[1])
			}
		}
	}
	return found
}

func TestTheReferenceListsEveryOptionAndNoOther(t *testing.T) {
	inCode, onPage := options(t), listed(t)
	settings := []string{"saga.Step", "saga.Definition", "saga.Policy", "jobs.Limits", "webhook.Target", "sagatest.Case"}
	for name := range inCode {
		if strings.HasSuffix(name, "Config") {
			settings = append(settings, name)
		}
	}
	for title := range onPage {
		if strings.Contains(title, ".") {
			settings = append(settings, title)
		}
	}
	slices.Sort(settings)
	for _, name := range slices.Compact(settings) {
		assert.ElementsMatch(t, inCode[name], onPage[name], "%s: A is the code and B is reference.md", name)
	}
}

var variable = regexp.MustCompile(`"((?:OXBOW|SAGATEST|DATABASE)_[A-Z_]+)"`)

func TestTheReferenceListsEveryEnvironmentVariable(t *testing.T) {
	var inCode []string
	for _, path := range sources(t, "cmd", "jobs", "web", "db", "migrations", "internal/postgres") {
		for _, match := range variable.FindAllStringSubmatch(read(t, path), -1) {
			inCode = append(inCode, match[1])
		}
	}
	slices.Sort(inCode)
	require.ElementsMatch(t, slices.Compact(inCode), listed(t)["Environment variables"])
}
