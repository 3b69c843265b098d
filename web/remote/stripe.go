package remote

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/oxbow/oxbow/saga"
)

// Stripe returns the settings for Stripe's API v1. A card error is a refusal. A
// payment or refund that is still processing, or waits for the customer, is accepted.
func Stripe() Config {
	return Config{
		MaxKey: 255, KeyTTL: 23 * time.Hour, // an hour short of Stripe's least
		Refusal: stripeRefusal, Judge: judgeStripe,
		// A card is tried only once execution has begun, so this is the key's saved result.
		Conclusive: func(r *Reply) bool { return stripeRefusal(r) != "" },
	}
}

func stripeRefusal(r *Reply) string {
	var body struct{ Error struct{ Type, Code string } }
	if r.Status != http.StatusPaymentRequired || json.Unmarshal(r.Body, &body) != nil || body.Error.Type != "card_error" {
		return ""
	}
	return cmp.Or(body.Error.Code, body.Error.Type)
}

type stripeObject struct {
	Object, Status   string
	LastPaymentError *struct{ Code string } `json:"last_payment_error"`
}

func judgeStripe(r *Reply, role Role) error {
	var body struct {
		stripeObject
		Data json.RawMessage
	}
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return fmt.Errorf("it is not one of Stripe's objects: %w", err)
	}
	if role != RoleProbe || body.Object != "list" && body.Object != "search_result" {
		return body.judge(role)
	}
	var found []stripeObject
	if json.Unmarshal(body.Data, &found) != nil || len(found) != 1 {
		return errors.New("the probe's list does not hold exactly one object")
	}
	return found[0].judge(role)
}

func (o stripeObject) judge(role Role) error {
	if o.Object != "payment_intent" && o.Object != "charge" && o.Object != "refund" {
		return nil
	}
	status := fmt.Errorf("the %s is %q", o.Object, o.Status)
	if role == RoleUndo && o.Object == "payment_intent" {
		if o.Status == "canceled" {
			return nil
		}
		return status
	}
	switch o.Status {
	case "succeeded", "requires_capture":
		return nil
	case "failed", "canceled":
		return saga.FailCode(o.Status, status)
	case "requires_payment_method", "requires_confirmation", "requires_action", "processing", "pending":
		if o.Status == "requires_payment_method" && o.LastPaymentError != nil {
			return saga.FailCode(o.LastPaymentError.Code, status)
		}
		return saga.Accepted(0)
	}
	return status
}
