package remote

import (
	"fmt"
	"strings"

	"github.com/oxbow/oxbow/saga"
)

// judgeStatus judges an object of a type that a provider's settings do not know,
// by its status alone. One that has none is done.
func judgeStatus(status string, role Role) error {
	err := fmt.Errorf("the status is %.100q", status)
	word := strings.ToLower(strings.ReplaceAll(status, "_", ""))
	switch word {
	case "", "succeeded", "success", "paid", "complete", "completed", "approved", "authorised", "booked", "captured",
		"posted", "available", "active", "trialing", "issued", "verified":
		return nil
	case "open", "draft", "created", "new", "notstarted":
		// To a probe this shows that the object exists, and not what was done to it.
		if role != RoleProbe {
			return nil
		}
	case "failed", "refused", "declined", "denied", "rejected":
		return saga.FailCode(word, err)
	case "canceled", "cancelled", "void", "voided", "expired", "reversed", "refunded", "inactive", "released":
		// An action may have asked for just this, so it is no refusal either.
		if role == RoleUndo {
			return nil
		}
	case "pending", "paymentpending", "processing", "received", "intransit", "incomplete", "submitted":
		return saga.Accepted(0)
	default:
		if strings.HasPrefix(word, "requires") {
			return saga.Accepted(0)
		}
	}
	return err
}
