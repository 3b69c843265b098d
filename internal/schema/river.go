package schema

import (
	"errors"
	"fmt"
	"path"
	"runtime/debug"
	"strings"
)

// TestedRiver is the version of River in Oxbow's own go.mod.
const TestedRiver = "v0.51.3"

// RiverRemedy says how to get a River that works.
const RiverRemedy = "put github.com/riverqueue/river and its other modules at " + TestedRiver + " in your go.mod, or upgrade Oxbow"

// ErrRiver is the kind of every [RiverError].
var ErrRiver = errors.New("oxbow: this program's River cannot be used")

// LinkedRiver returns the version of River that this program was built with,
// and names those of River's modules that are replaced or at another version.
func LinkedRiver() string {
	const river = "github.com/riverqueue/river"
	version, odd := "of unknown version", ""
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps { // sorted, so River comes before its parts
			if module.Path == river {
				version = module.Version
			} else if !strings.HasPrefix(module.Path, river+"/") {
				continue
			}
			if r := module.Replace; r != nil {
				odd += fmt.Sprintf(" (%s replaced by %s %s)", path.Base(module.Path), r.Path, r.Version)
			} else if module.Version != version {
				odd += fmt.Sprintf(" (%s %s)", path.Base(module.Path), module.Version)
			}
		}
	}
	return version + odd
}

// RiverError refuses the linked River. The fault follows its name, as in "lacks a migration".
func RiverError(fault string) error {
	return fmt.Errorf("%w: River %s %s: %s", ErrRiver, LinkedRiver(), fault, RiverRemedy)
}
