package surfacetest

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/oxbow/oxbow/"

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	var trouble strings.Builder
	cmd := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
	cmd.Stderr = &trouble
	out, err := cmd.Output()
	require.NoError(t, err, trouble.String())
	return strings.Fields(string(out))
}

func private(path string) bool {
	return strings.HasPrefix(path, module) && (strings.Contains(path, "/internal/") || path == module+"db/store")
}

// leaks lists the private types that a user meets by way of typ. It looks inside
// unexported types of owner too, since their fields and methods can be reached.
func leaks(owner *types.Package, typ types.Type, seen map[types.Type]bool) (found []string) {
	if seen[typ] {
		return nil
	}
	seen[typ] = true
	visit := func(inner types.Type) { found = append(found, leaks(owner, inner, seen)...) }
	members := func(typ types.Type) {
		for method := range types.NewMethodSet(types.NewPointer(typ)).Methods() {
			if method.Obj().Exported() {
				visit(method.Type())
			}
		}
		visit(typ.Underlying())
	}
	switch typ := typ.(type) {
	case *types.Alias:
		visit(typ.Rhs())
	case *types.Named:
		for arg := range typ.TypeArgs().Types() {
			visit(arg)
		}
		if pkg := typ.Obj().Pkg(); pkg != nil && private(pkg.Path()) {
			return append(found, typ.String())
		} else if pkg == owner {
			members(typ.Origin())
		}
	case *types.Struct:
		for field := range typ.Fields() {
			if field.Exported() {
				visit(field.Type())
			} else if field.Embedded() {
				members(field.Type())
			}
		}
	case *types.Interface:
		for method := range typ.Methods() {
			if method.Exported() {
				visit(method.Type())
			}
		}
	case *types.Signature:
		for param := range typ.TypeParams().TypeParams() {
			visit(param.Constraint())
		}
		visit(typ.Params())
		visit(typ.Results())
	case *types.Tuple:
		for v := range typ.Variables() {
			visit(v.Type())
		}
	case *types.Map:
		visit(typ.Key())
		visit(typ.Elem())
	case interface{ Elem() types.Type }:
		visit(typ.Elem())
	}
	return found
}

func TestNoPublicNameIsOrShowsAPrivateType(t *testing.T) {
	t.Parallel()
	args, compiled := []string{"-export", "-f", "{{.ImportPath}}={{.Export}}"}, map[string]string{}
	for _, path := range goList(t, "-f", `{{if ne .Name "main"}}{{.ImportPath}}{{end}}`, module+"...") {
		if !private(path) && !strings.HasPrefix(path, module+"docs") {
			args = append(args, path)
		}
	}
	for _, line := range goList(t, args...) {
		path, file, _ := strings.Cut(line, "=")
		compiled[path] = file
	}
	require.Contains(t, compiled, module+"jobs")
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	for path := range compiled {
		pkg, err := packages.Import(path)
		require.NoError(t, err)
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				assert.Empty(t, leaks(pkg, object.Type(), map[types.Type]bool{}), "%s.%s: declare these in a public package", pkg.Name(), name)
			}
		}
	}
}

// The linter sees only what a file imports itself.
func TestAProgramLinksOnlyWhatItsPackagesNeed(t *testing.T) {
	t.Parallel()
	doors := []string{"labstack/echo", "a-h/templ", "spf13/", "stretchr/", "embedded-postgres", "/testkit/"}
	for pkg, unwanted := range map[string][]string{
		"saga":           {"."},
		"jobs/jobtype":   {"."},
		"jobs":           doors,
		"db/participant": append([]string{"riverqueue"}, doors...),
		"db/outbox":      append([]string{"riverqueue"}, doors...),
		"web/remote":     append([]string{"riverqueue"}, doors...),
	} {
		for _, linked := range goList(t, "-deps", "-f", `{{if or (not .Standard) (eq .ImportPath "testing")}}{{.ImportPath}}{{end}}`, module+pkg) {
			assert.NotEqual(t, "testing", linked, pkg)
			for _, part := range unwanted { // only another module's path has a dot left
				assert.NotContains(t, strings.TrimPrefix(linked, module), part, "%s links it", pkg)
			}
		}
	}
}
