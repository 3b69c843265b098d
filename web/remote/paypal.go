package remote

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/oxbow/oxbow/saga"
)

// PayPal returns the settings for PayPal's Orders and Payments APIs, version 2. An
// order is judged by the payments in it, so send "Prefer: return=representation".
func PayPal() Config {
	return Config{
		KeyHeader: "PayPal-Request-Id", UUIDKeys: true, MaxKey: 38,
		KeyTTL:  5 * time.Hour, // an hour short of what the Orders API keeps
		Refusal: payPalRefusal, Judge: judgePayPal,
		// A repeat gets the first request's latest status. An error may be the repeat's own.
		Conclusive: (*Reply).successful,
	}
}

func payPalRefusal(r *Reply) string {
	var body struct{ Details []struct{ Issue string } }
	if r.Status != http.StatusUnprocessableEntity || json.Unmarshal(r.Body, &body) != nil || len(body.Details) == 0 {
		return ""
	}
	switch issue := body.Details[0].Issue; issue {
	case "INSTRUMENT_DECLINED", "CARD_EXPIRED", "ORDER_NOT_APPROVED", "MAX_NUMBER_OF_PAYMENT_ATTEMPTS_EXCEEDED", "REDIRECT_PAYER_FOR_ALTERNATE_FUNDING":
		return strings.ToLower(issue)
	}
	return ""
}

type payPalResource struct {
	Status string
	Links  []struct{ Rel, Href string }
	// Payouts and the APIs of version 1 have their status in one of these.
	State             string
	TransactionStatus string `json:"transaction_status"`
	BatchHeader       struct {
		Status string `json:"batch_status"`
	} `json:"batch_header"`
	// Only an order has these.
	PurchaseUnits []struct {
		Payments struct{ Captures, Authorizations []payPalResource }
	} `json:"purchase_units"`
}

func judgePayPal(r *Reply, role Role) error {
	var body payPalResource
	if len(r.Body) == 0 { // as after a void
		return nil
	}
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return fmt.Errorf("it is not one of PayPal's resources: %w", err)
	}
	var payments []error
	for _, unit := range body.PurchaseUnits {
		latest := unit.Payments.Captures
		if len(latest) == 0 {
			latest = unit.Payments.Authorizations
		}
		for _, payment := range latest {
			payments = append(payments, payment.judge(role))
		}
	}
	switch joined := errors.Join(payments...); {
	case joined != nil && slices.Contains(payments, nil):
		return errors.New("only some of the order's payments have gone through")
	case len(payments) > 0:
		return joined
	case !body.isOrder():
		return body.judge(role)
	case body.Status == "COMPLETED":
		// An order is completed by a declined payment too.
		return errors.New(`the order does not show its payments: send "Prefer: return=representation"`)
	case body.Status == "VOIDED":
		return body.judge(role)
	case role == RoleProbe:
		return errors.New("the order has no payment, which the probe's absent function should report")
	case body.Status == "CREATED":
		return nil
	}
	return saga.Accepted(0)
}

func (p payPalResource) isOrder() bool {
	for _, link := range p.Links {
		if link.Rel == "self" && strings.Contains(link.Href, "/checkout/orders/") {
			return true
		}
	}
	return len(p.PurchaseUnits) > 0
}

func (p payPalResource) judge(role Role) error {
	status := fmt.Errorf("the status is %q", p.Status)
	switch p.Status {
	case "":
		return judgeStatus(cmp.Or(p.TransactionStatus, p.BatchHeader.Status, p.State), role)
	case "COMPLETED", "CREATED", "CAPTURED", "PARTIALLY_CAPTURED":
		return nil
	case "PENDING":
		return saga.Accepted(0)
	case "DECLINED", "DENIED", "FAILED", "CANCELLED", "VOIDED":
		if p.Status == "VOIDED" && role == RoleUndo {
			return nil
		}
		return saga.FailCode(strings.ToLower(p.Status), status)
	}
	return status
}
