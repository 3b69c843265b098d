package engine

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"reflect"
	"sync"

	"github.com/oxbow/oxbow/internal/plan"
)

// buildID tells apart the builds of a version that may read a saga differently.
// What a type's own JSON methods read is in no plan, so then the program counts too.
func buildID(own *plan.Plan) string {
	encoded, _ := json.Marshal(own.Plan) // it has just been stored
	for _, t := range append(own.Input.Opaque(), opaqueOutputs(own)...) {
		encoded = fmt.Append(encoded, t, programID())
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(encoded))
}

func opaqueOutputs(own *plan.Plan) (types []reflect.Type) {
	for step := range own.Steps() {
		types = append(types, own.Named(step.Name).Output.Opaque()...)
	}
	return types
}

// programID digests the start of the executable, where the linker puts the build's ID.
// A process that cannot read it is a build of its own.
var programID = sync.OnceValue(func() string {
	path, err := os.Executable()
	if err != nil {
		return rand.Text()
	}
	file, err := os.Open(path)
	if err != nil {
		return rand.Text()
	}
	defer file.Close()
	digest := sha256.New()
	if _, err := io.CopyN(digest, file, 64<<10); err != nil {
		return rand.Text()
	}
	return fmt.Sprintf("%x", digest.Sum(nil))
})
