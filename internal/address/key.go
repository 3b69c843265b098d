package address

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strings"
)

const undoSuffix = ":undo"

// Key is the idempotency key of a step's action or undo.
func Key(sagaID string, step Step, undo bool) string {
	if undo {
		return sagaID + ":" + step.Undo()
	}
	return sagaID + ":" + string(step)
}

// SplitKey is the reverse of Key.
func SplitKey(key string) (sagaID string, step Step, undo bool) {
	sagaID, call, _ := strings.Cut(key, ":")
	step, undo = SplitCall(call)
	return sagaID, step, undo
}

// SplitCall parses the name of a step's action or undo, such as "ticket.3:undo".
func SplitCall(call string) (step Step, undo bool) {
	call, undo = strings.CutSuffix(call, undoSuffix)
	return Step(call), undo
}

// Undo names the step's undo.
func (s Step) Undo() string { return string(s) + undoSuffix }

// UUID spells a key as a version 4 UUID. Its first half is the saga ID's, which
// leads back to the saga with nothing stored, and the rest is a hash of the key.
// Providers remember these, so the form must never change.
func UUID(key string) string {
	sum := sha256.Sum256([]byte(key))
	sagaID, _, _ := SplitKey(key)
	if id, err := hex.DecodeString(strings.ReplaceAll(sagaID, "-", "")); err == nil && len(id) == 16 {
		copy(sum[:8], id)
	}
	return spell(sum, 4)
}

// SagaRange returns the bounds of the saga IDs that a UUID, in lower case and
// with its dashes, can have been made from.
func SagaRange(uuid string) (first, last string) {
	half := uuid[:14] + "7" + uuid[15:19]
	return half + "0000-000000000000", half + "ffff-ffffffffffff"
}

// ChildID is the ID of the saga that the call with this key starts: the same after a
// restore, so that the child's keys are too. It is a UUIDv7 dated up to a quarter of a
// second before its parent. So it counts as unfinished in every restore that the parent
// does, and siblings differ in the half that [UUID] keeps. The form must never change.
func ChildID(key string) string {
	sum := sha256.Sum256([]byte("child " + key))
	sagaID, _, _ := SplitKey(key)
	if id, err := hex.DecodeString(strings.ReplaceAll(sagaID, "-", "")); err == nil && len(id) == 16 {
		half := binary.BigEndian.Uint64(id)
		ticks := half>>16<<12 | half&0xfff
		ticks -= min(ticks, 1+binary.BigEndian.Uint64(sum[16:])%(1<<20))
		binary.BigEndian.PutUint64(sum[:], ticks>>12<<16|ticks&0xfff)
	}
	return spell(sum, 7)
}

func spell(id [sha256.Size]byte, version byte) string {
	id[6], id[8] = id[6]&0x0f|version<<4, id[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16])
}

// Micros is the time that a saga's ID holds, in microseconds of Unix time.
func Micros(sagaID string) int64 {
	id, err := hex.DecodeString(strings.ReplaceAll(sagaID, "-", ""))
	if err != nil || len(id) != 16 {
		return 0
	}
	half := int64(binary.BigEndian.Uint64(id))
	return half>>16*1000 + (half&0xfff*1000+4095)/4096
}
