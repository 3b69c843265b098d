package ticker

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
)

// Ref is the ref of a schedule's saga for a tick.
func Ref(scheduleID string, tick time.Time) string {
	return scheduleID + "@" + tick.UTC().Format(time.RFC3339)
}

// SplitRef is the reverse of Ref.
func SplitRef(ref string) (scheduleID string, tick time.Time, ok bool) {
	at := strings.LastIndexByte(ref, '@')
	tick, err := time.Parse(time.RFC3339, ref[at+1:])
	if at < 1 || err != nil || Ref(ref[:at], tick) != ref {
		return "", time.Time{}, false
	}
	return ref[:at], tick, true
}

// sagaID is a UUIDv7 within the tick's second that follows from the ref, so that a tick which
// a restore repeats sends the same keys. Providers remember those: the form must never change.
//
// The schema counts, since two may share a provider's account. The millisecond is hashed too,
// since a Call.UUID leads back to its saga by the ID's first half.
func sagaID(schema, name, ref string, tick time.Time) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s\x00%s", schema, name, ref))
	millis := uint64(tick.Unix())*1000 + binary.BigEndian.Uint64(sum[16:])%1000
	id := uuid.UUID(sum[:16])
	binary.BigEndian.PutUint64(id[:], millis<<16|0x7000|uint64(binary.BigEndian.Uint16(sum[6:])&0x0fff))
	id[8] = id[8]&0x3f | 0x80
	return id.String()
}
