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
// payment, refund or payout that is still under way, or waits for the customer, is accepted.
func Stripe() Config {
	return Config{
		MaxKey: 255, KeyTTL: 23 * time.Hour, // an hour short of Stripe's least
		Refusal: stripeRefusal, Judge: judgeStripe, unlist: unlistStripe,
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

func unlistStripe(body []byte) ([]byte, error) {
	var list struct {
		Object string
		Data   []json.RawMessage
	}
	err := json.Unmarshal(body, &list)
	if list.Object != "list" && list.Object != "search_result" {
		return body, nil
	}
	if err != nil || len(list.Data) != 1 {
		return nil, errors.New("the probe's list does not hold exactly one object")
	}
	return list.Data[0], nil
}

func judgeStripe(r *Reply, role Role) (err error) {
	body := r.Body
	if role == RoleProbe {
		if body, err = unlistStripe(body); err != nil {
			return err
		}
	}
	var object stripeObject
	if err := json.Unmarshal(body, &object); err != nil {
		return fmt.Errorf("it is not one of Stripe's objects: %w", err)
	}
	return object.judge(role)
}

func (o stripeObject) judge(role Role) error {
	// These move money, so one that is cancelled has not.
	unpaid := (o.Object == "payout" || o.Object == "topup") && o.Status == "canceled" && role != RoleUndo
	if o.Object != "payment_intent" && o.Object != "charge" && o.Object != "refund" && !unpaid {
		return judgeStatus(o.Status, role)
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
