package address

import (
	"crypto/sha256"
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
	sum[6], sum[8] = sum[6]&0x0f|0x40, sum[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

// SagaRange returns the bounds of the saga IDs that a UUID, in lower case and
// with its dashes, can have been made from.
func SagaRange(uuid string) (first, last string) {
	half := uuid[:14] + "7" + uuid[15:19]
	return half + "0000-000000000000", half + "ffff-ffffffffffff"
}
