package storedtest

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var release = flag.String("release", "", "first write the dump and checksums of this `version`, which must not be out yet")

var repository = os.DirFS("../../..")

func read(t *testing.T, files fs.FS, name string) string {
	t.Helper()
	text, err := fs.ReadFile(files, name)
	require.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func glob(t *testing.T, files fs.FS, pattern string) []string {
	t.Helper()
	names, err := fs.Glob(files, pattern)
	require.NoError(t, err)
	require.NotEmpty(t, names, pattern)
	return names
}

var testdata = os.DirFS("testdata")

func write(t *testing.T, extension, text string) {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join("testdata", *release+extension), []byte(text), 0o644))
}

func checksum(t *testing.T, name string) string {
	t.Helper()
	return fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(read(t, repository, name))), name)
}

func TestNoReleasedMigrationIsEdited(t *testing.T) {
	if *release != "" {
		var sums strings.Builder
		for _, name := range append(glob(t, repository, "migrations/sql/*.sql"), glob(t, repository, "internal/schema/*/*.sql")...) {
			sums.WriteString(checksum(t, name))
		}
		write(t, ".sha256", sums.String())
	}
	for _, sums := range glob(t, testdata, "*.sha256") {
		for line := range strings.Lines(read(t, testdata, sums)) {
			name := strings.Fields(line)[1]
			require.Equal(t, line, checksum(t, name),
				"%s is listed in testdata/%s, so databases have already run it: restore it, and put the change in a new migration", name, sums)
		}
	}
}
