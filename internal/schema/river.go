package schema

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// TestedRiver is the version of River in Oxbow's own go.mod.
const TestedRiver = "v0.51.3"

// RiverRemedy says how to get a River that works.
const RiverRemedy = "put github.com/riverqueue/river and its other modules at " + TestedRiver + " in your go.mod, or upgrade Oxbow"

// ErrRiver is the kind of every [RiverError].
var ErrRiver = errors.New("oxbow: this program's River cannot be used")

// LinkedRiver returns the version of River that this program was built with.
func LinkedRiver() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			switch {
			case module.Path != "github.com/riverqueue/river":
			case module.Replace != nil:
				return fmt.Sprintf("%s (replaced by %s %s)", module.Version, module.Replace.Path, module.Replace.Version)
			default:
				return module.Version
			}
		}
	}
	return "(version unknown)"
}

// RiverError refuses the linked River. The fault follows its name, as in "lacks a migration".
func RiverError(fault string) error {
	return fmt.Errorf("%w: River %s %s: %s", ErrRiver, LinkedRiver(), fault, RiverRemedy)
}
