// Package admission is the one policy that orders every line: the jobs that workers
// claim, and the calls that a service holds. It does no I/O.
//
// Undos and sagas under way go before new ones. Within a stage a higher priority
// goes first, though a lower one keeps a share, and within a priority definitions
// and tenants take turns.
package admission

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/oxbow/oxbow/saga"
)

// Stage is how far a saga has come with what it waits for. Its values are stored.
type Stage uint8

// The stages, most urgent first.
const (
	Undo     Stage = iota
	Timed          // the step's own deadline is running
	Begun          // it has been served here before, or cannot turn back
	Arriving       // it is under way, and here for the first time
	New
)

// Stages lists them all, most urgent first.
func Stages() []Stage { return []Stage{Undo, Timed, Begun, Arriving, New} }

// Band is the lines that take turns with each other.
type Band struct {
	Stage    Stage
	Priority int
}

// Compare puts the band that goes first first.
func (b Band) Compare(other Band) int {
	return cmp.Or(cmp.Compare(b.Stage, other.Stage), cmp.Compare(other.Priority, b.Priority))
}

// Prefix is how the suffixes of the band's lines begin.
func (b Band) Prefix() string {
	return string([]byte{'-', '0' + byte(b.Stage), byte('2' - b.Priority)})
}

// Owner is whose work a saga is.
type Owner struct {
	Tenant   string
	Priority int
}

// A suffix is a band's prefix and a tenant's key. It is all digits and of one length,
// so that it sorts alike under every collation. The SQL function line is its twin.
const (
	KeyDigits   = 19
	FirstSuffix = "-000000000000000000000"
	LastSuffix  = "-999999999999999999999"
)

// Key stands for a tenant in the name of a line.
func Key(tenant string) string {
	sum := sha256.Sum256([]byte(tenant))
	return fmt.Sprintf("%0*d", KeyDigits, binary.BigEndian.Uint64(sum[:])>>4)
}

// Suffix is what a queue's name gains for the owner's line. A saga with no tenant
// and the normal priority waits in the queue itself, where every release finds it.
func (o Owner) Suffix(stage Stage) string {
	if o == (Owner{}) {
		return ""
	}
	return Band{Stage: stage, Priority: o.Priority}.Prefix() + Key(o.Tenant)
}

// Line is one definition's jobs of one band and tenant, which go oldest first.
type Line struct {
	Queue string
	Band
	Suffix string
}

// LineOf returns the line of a queue that has the given suffix, or false if a later release made it.
func LineOf(queue, suffix string) (Line, bool) {
	if len(suffix) != len(FirstSuffix) {
		return Line{}, false
	}
	band := Band{Stage(suffix[1] - '0'), '2' - int(suffix[2])}
	return Line{queue, band, suffix}, band.Stage <= New && band.Priority >= saga.Low && band.Priority <= saga.High
}

// Key is that of the line's tenant.
func (l Line) Key() string {
	if l.Suffix == "" {
		return Key("")
	}
	return l.Suffix[len(l.Suffix)-KeyDigits:]
}
