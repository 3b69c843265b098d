package participant

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/oxbow/oxbow/saga"
)

const (
	maxKey = 1024
	// maxSkew keeps a wrong date from pinning its row for ever.
	maxSkew = 24 * time.Hour
)

// Request names an action. Its undo takes the same Key and FirstSent.
type Request struct {
	// Key is the action's idempotency key: up to 1,024 bytes of text. In a saga
	// that is [saga.Call.Key], and for an undo [saga.Undo.ForwardKey].
	Key string
	// FirstSent is when the caller first sent the action, by the caller's clock:
	// [saga.Call.FirstSent]. It tells a new call from one whose record has been
	// pruned. If the caller cannot say, pass time.Now() and set Keep.
	FirstSent time.Time
	// Body, if given, must be the same each time, or [Do] returns [ErrMismatch].
	// Only a hash of it is stored.
	Body []byte
	// MustSucceed marks an action that is retried until it works, as after a
	// saga's pivot. Its refusals are not stored.
	MustSucceed bool
	// Keep exempts the record from pruning.
	Keep bool
}

// keptFrom is the earliest time from which the record's retention may count.
func (r Request) keptFrom() pgtype.Timestamptz {
	if r.Keep {
		return pgtype.Timestamptz{InfinityModifier: pgtype.Infinity, Valid: true}
	}
	return pgtype.Timestamptz{Time: r.FirstSent, Valid: true}
}

func (r Request) fingerprint() []byte {
	if len(r.Body) == 0 {
		return nil
	}
	sum := sha256.Sum256(r.Body)
	return sum[:]
}

func (r Request) check() error {
	switch {
	case r.FirstSent.IsZero():
		return invalid("FirstSent is not set: pass the time at which the caller first sent the action")
	case time.Until(r.FirstSent) > maxSkew:
		return invalid("the first-sent time is more than a day ahead: check the clocks at both ends")
	}
	return checkKey(r.Key)
}

func checkKey(key string) error {
	if key == "" || len(key) > maxKey || !utf8.ValidString(key) || strings.ContainsRune(key, 0) {
		return invalid(fmt.Sprintf("the key has %d bytes: it must be 1 to %d bytes of UTF-8 with no NUL", len(key), maxKey))
	}
	return nil
}

func invalid(why string) error { return saga.NoEffect(fmt.Errorf("%w: %s", ErrInvalid, why)) }
