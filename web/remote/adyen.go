package remote

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/oxbow/oxbow/saga"
)

// Adyen returns the settings for Adyen's Checkout API. A payment is judged by its
// resultCode. Captures, cancels and refunds are only accepted: pass their webhooks
// to Settle.
func Adyen() Config {
	return Config{
		MaxKey: 64, KeyTTL: 6 * 24 * time.Hour, // a day short of Adyen's least
		Judge: judgeAdyen,
		// Adyen returns the header when it has applied the key, and so gives a repeat the first result.
		Conclusive: func(r *Reply) bool { return r.successful() && r.Header.Get(headerKey) != "" },
	}
}

func judgeAdyen(r *Reply, role Role) error {
	var body struct{ ResultCode, Status, Response string }
	if len(r.Body) == 0 {
		return nil
	}
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return fmt.Errorf("it is not one of Adyen's results: %w", err)
	}
	code, result := strings.ToLower(body.ResultCode), fmt.Errorf("the resultCode is %q", body.ResultCode)
	switch code {
	case "":
		if strings.HasSuffix(body.Response, "-received]") { // a modification in the classic API
			return saga.Accepted(0)
		}
		return judgeStatus(body.Status, role)
	case "authorised":
		return nil
	case "refused", "cancelled", "error":
		if code == "cancelled" && role == RoleUndo {
			return nil
		}
		return saga.FailCode(code, result)
	case "received", "pending", "presenttoshopper", "redirectshopper", "identifyshopper", "challengeshopper":
		return saga.Accepted(0)
	}
	return result // such as a part of the amount
}
