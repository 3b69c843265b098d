package console_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
)

func TestDoorsHoldNoClientButTheMaskedOne(t *testing.T) {
	// These make the masked client, or are the demo's own application.
	exempt := regexp.MustCompile(`^(web/(handler.go|console/client.go|remote/)|cmd/oxbow/internal/shop/)|_test.go$`)
	rawClient, root := regexp.MustCompile(`\bjobs\.(New)?Client\b|\w+ "\S+/oxbow/jobs"`), os.DirFS("../..")
	var found []string
	for _, door := range []string{"web", "cmd"} {
		require.NoError(t, fs.WalkDir(root, door, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".go" || exempt.MatchString(path) {
				return err
			}
			code, err := fs.ReadFile(root, path)
			for _, use := range rawClient.FindAll(code, -1) {
				found = append(found, path+": "+string(use))
			}
			return err
		}))
	}
	require.Equal(t, []string{"cmd/oxbow/app.go: jobs.NewClient"}, found, "use console.Client, which masks")
}

func TestOnlyTheMethodsThatMaskReturnValues(t *testing.T) {
	var found []string
	for method := range reflect.TypeFor[*console.Client]().Methods() {
		if slices.ContainsFunc(slices.Collect(method.Type.Outs()), func(out reflect.Type) bool { return holdsValues(out, map[reflect.Type]bool{}) }) {
			found = append(found, method.Name)
		}
	}
	require.Equal(t, "Enqueue Find Get GetSchedule QueueEntries Resolve Story Wait", strings.Join(found, " "), "mask it in client.go, and list it here")
}

func holdsValues(t reflect.Type, seen map[reflect.Type]bool) bool {
	switch {
	case t == reflect.TypeFor[json.RawMessage]():
		return true
	case seen[t] || t == reflect.TypeFor[saga.Shape](): // it holds only a type's zero value
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return holdsValues(t.Elem(), seen)
	case reflect.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return f.IsExported() && holdsValues(f.Type, seen) })
	default:
		return t == reflect.TypeFor[any]()
	}
}
