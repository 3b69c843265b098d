package riverpgxv5

import (
	"io/fs"
	"os"
	"strings"
	"testing/fstest"
)

// changedMigrations leaves out the migrations from RIVER_LACKS on.
func changedMigrations() fs.FS {
	files := fstest.MapFS{}
	names, _ := fs.Glob(migrationFS, "migration/main/*")
	for _, name := range names {
		if from := os.Getenv("RIVER_LACKS"); from == "" || strings.TrimPrefix(name, "migration/main/") < from {
			data, _ := migrationFS.ReadFile(name)
			files[name] = &fstest.MapFile{Data: data}
		}
	}
	return files
}
