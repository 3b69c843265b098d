package remote_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/remote"
)

type canned struct {
	status int
	body   string
}

// provider is how a payment provider's documentation says that it behaves.
type provider struct {
	cfg                            remote.Config
	header                         string
	maxKey                         int
	keeps                          time.Duration
	paid, declined, busy, refunded canned
	code                           string
	marksReplays, echoesKey        bool
}

var providers = map[string]provider{
	"Stripe": {
		cfg: remote.Stripe(), header: "Idempotency-Key", maxKey: 255, keeps: 24 * time.Hour, marksReplays: true, code: "card_declined",
		paid:     canned{200, `{"object":"payment_intent","status":"succeeded"}`},
		declined: canned{402, `{"error":{"type":"card_error","code":"card_declined","payment_intent":{"metadata":{"idempotency_key":"k"}}}}`},
		busy:     canned{409, `{"error":{"type":"idempotency_error"}}`},
		refunded: canned{200, `{"object":"refund","status":"succeeded"}`},
	},
	"Adyen": {
		cfg: remote.Adyen(), header: "Idempotency-Key", maxKey: 64, keeps: 7 * 24 * time.Hour, echoesKey: true, code: "refused",
		paid:     canned{200, `{"resultCode":"Authorised"}`},
		declined: canned{200, `{"resultCode":"Refused","refusalReason":"Not enough balance"}`},
		busy:     canned{422, `{"status":422,"errorCode":"704","errorType":"validation"}`},
		refunded: canned{201, `{"status":"received"}`},
	},
	"PayPal": {
		cfg: remote.PayPal(), header: "PayPal-Request-Id", maxKey: 38, keeps: 6 * time.Hour, code: "declined",
		paid:     canned{201, `{"status":"COMPLETED","purchase_units":[{"payments":{"captures":[{"status":"COMPLETED"}]}}]}`},
		declined: canned{201, `{"status":"COMPLETED","purchase_units":[{"payments":{"captures":[{"status":"DECLINED"}]}}]}`},
		busy:     canned{422, `{"details":[{"issue":"ORDER_ALREADY_CAPTURED"}]}`},
		refunded: canned{201, `{"status":"COMPLETED"}`},
	},
}

// mock runs each key once. If slow, its first call outlasts the caller's timeout,
// and is still running when the first duplicate comes.
type mock struct {
	provider
	result canned
	slow   bool

	mu       sync.Mutex
	requests map[string]int
	runs     []string
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	key, reply := r.Header.Get(m.header), m.result
	if len(key) > m.maxKey {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	m.mu.Lock()
	m.requests[key]++
	nth := m.requests[key]
	if nth == 1 || key == "" {
		m.runs = append(m.runs, r.URL.Path)
	}
	m.mu.Unlock()
	switch {
	case r.URL.Path == "/refund":
		reply = m.refunded
	case m.slow && nth == 1:
		<-r.Context().Done()
	case m.slow && nth == 2:
		reply = m.busy
	case nth > 1 && m.marksReplays:
		w.Header().Set("Idempotent-Replayed", "true")
	}
	if m.echoesKey {
		w.Header().Set(m.header, key)
	}
	w.WriteHeader(reply.status)
	_, _ = io.WriteString(w, reply.body)
}

func (m *mock) ran() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.runs
}

func TestAProviderThatTimesOutActsOnceAndIsBelieved(t *testing.T) {
	t.Parallel()
	for name, p := range providers {
		require.Positive(t, p.cfg.KeyTTL, name)
		require.Less(t, p.cfg.KeyTTL, p.keeps, name)
		for want, result := range map[saga.Status]canned{saga.Completed: p.paid, saga.Compensated: p.declined} {
			t.Run(fmt.Sprint(name, " ", want), func(t *testing.T) {
				t.Parallel()
				m := &mock{provider: p, result: result, slow: true, requests: map[string]int{}}
				pay := remote.Action[struct{}](remote.NewClient(p.cfg), post(serve(t, m.ServeHTTP)+"/pay"))
				run := runSaga(t, want, saga.Pivot("pay", pay).Timeout(2*time.Second).Retry(saga.Policy{Initial: time.Millisecond}))
				require.Equal(t, []string{"/pay"}, m.ran())
				if want == saga.Compensated {
					require.Equal(t, p.code, run.Cause.Code)
				}
			})
		}
	}
}

func TestAProviderTakesTheUndoOfALongNamedStep(t *testing.T) {
	t.Parallel()
	step := strings.Repeat("n", 64-len("01234567-0123-0123-0123-0123456789ab:")) // the action's key just fits Adyen
	for name, p := range providers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := &mock{provider: p, result: p.paid, requests: map[string]int{}}
			service, url := remote.NewClient(p.cfg), serve(t, m.ServeHTTP)
			pay := saga.Compensatable(step, remote.Action[struct{}](service, post(url+"/pay")), refundAt[struct{}](service, url+"/refund"))
			client, id := startSaga(t, pay, refusing)
			if name == "Adyen" {
				settleWhenAccepted(t, client, id, ":"+step+":undo")
			}
			clienttest.Wait(t, client, id, saga.Compensated)
			require.Equal(t, []string{"/pay", "/refund"}, m.ran())
		})
	}
}

func TestWhatEachProvidersRepliesProve(t *testing.T) {
	t.Parallel()
	const done, failed, unknown, pending = saga.OutcomeDone, saga.OutcomeFailed, saga.OutcomeUnknown, saga.OutcomePending
	const action, undo, probe = remote.RoleAction, remote.RoleUndo, remote.RoleProbe
	intent := func(status string) string { return `{"object":"payment_intent","status":"` + status + `"}` }
	order := func(captures string) string {
		return `{"status":"COMPLETED","purchase_units":[{"payments":` + captures + `}]}`
	}
	minimal := func(status string) string {
		return `{"status":"` + status + `","links":[{"rel":"self","href":"/v2/checkout/orders/5O1"}]}`
	}
	for _, row := range []struct {
		name   string
		role   remote.Role
		status int
		body   string
		want   saga.Outcome
	}{
		{"Stripe", action, 200, intent("requires_capture"), done},
		{"Stripe", action, 200, intent("processing"), pending},
		{"Stripe", action, 200, intent("requires_action"), pending},
		{"Stripe", action, 200, intent("canceled"), failed},
		{"Stripe", action, 200, intent("a_later_word"), unknown},
		{"Stripe", action, 200, `{"object":"customer"}`, done},
		{"Stripe", action, 400, `{"error":{"type":"invalid_request_error","code":"charge_already_captured"}}`, unknown},
		{"Stripe", undo, 200, intent("canceled"), done},
		{"Stripe", undo, 200, intent("succeeded"), unknown},
		{"Stripe", undo, 200, `{"object":"refund","status":"failed"}`, failed},
		{"Stripe", undo, 200, `{"object":"refund","status":"pending"}`, pending},
		{"Stripe", probe, 200, `{"object":"payment_intent","status":"requires_payment_method","last_payment_error":{"code":"card_declined"}}`, failed},
		{"Stripe", probe, 200, `{"object":"search_result","data":[{"object":"charge","status":"failed"}]}`, failed},
		{"Stripe", probe, 200, `{"object":"list","data":[]}`, unknown},
		{"Stripe", action, 200, `{"object":"payout","status":"paid"}`, done},
		{"Stripe", action, 200, `{"object":"payout","status":"failed"}`, failed},
		{"Stripe", action, 200, `{"object":"payout","status":"canceled"}`, failed},
		{"Stripe", action, 200, `{"object":"payout","status":"in_transit"}`, pending},
		{"Stripe", undo, 200, `{"object":"payout","status":"canceled"}`, done},
		{"Stripe", probe, 200, `{"object":"list","data":[{"object":"topup","status":"failed"}]}`, failed},
		{"Stripe", action, 200, `{"object":"subscription","status":"active"}`, done},
		{"Stripe", action, 200, `{"object":"subscription","status":"incomplete"}`, pending},
		{"Stripe", action, 200, `{"object":"subscription","status":"canceled"}`, unknown},
		{"Stripe", action, 200, `{"object":"invoice","status":"open"}`, done},
		{"Stripe", probe, 200, `{"object":"invoice","status":"open"}`, unknown},
		{"Stripe", action, 200, `{"object":"a_later_type","status":"a_later_word"}`, unknown},
		{"Adyen", action, 200, `{"status":"refused"}`, failed},
		{"Adyen", probe, 200, `{"status":"paymentPending"}`, pending},
		{"Adyen", probe, 200, `{"status":"expired"}`, unknown},
		{"Adyen", action, 200, `{"status":"completed"}`, done},
		{"Adyen", undo, 200, `{"response":"[refund-received]"}`, pending},
		{"PayPal", action, 201, `{"batch_header":{"batch_status":"PENDING"}}`, pending},
		{"PayPal", probe, 200, `{"batch_header":{"batch_status":"DENIED"}}`, failed},
		{"PayPal", probe, 200, `{"transaction_status":"FAILED"}`, failed},
		{"PayPal", action, 201, `{"state":"failed"}`, failed},
		{"Adyen", action, 200, `{"resultCode":"Refused"}`, failed},
		{"Adyen", action, 200, `{"resultCode":"Error"}`, failed},
		{"Adyen", action, 200, `{"resultCode":"Pending"}`, pending},
		{"Adyen", action, 200, `{"resultCode":"RedirectShopper"}`, pending},
		{"Adyen", action, 200, `{"resultCode":"PartiallyAuthorised"}`, unknown},
		{"Adyen", action, 201, `{"status":"received"}`, pending},
		{"Adyen", action, 200, `<html>`, unknown},
		{"PayPal", action, 422, `{"details":[{"issue":"INSTRUMENT_DECLINED"}]}`, failed},
		{"PayPal", action, 201, `{"status":"PENDING"}`, pending},
		{"PayPal", action, 201, order(`{"authorizations":[{"status":"CREATED"}]}`), done},
		{"PayPal", action, 201, order(`{"authorizations":[{"status":"DENIED"}]}`), failed},
		{"PayPal", action, 201, order(`{"captures":[{"status":"PENDING"}]}`), pending},
		{"PayPal", action, 201, order(`{"captures":[{"status":"COMPLETED"},{"status":"DECLINED"}]}`), unknown},
		{"PayPal", action, 201, minimal("COMPLETED"), unknown},
		{"PayPal", action, 201, minimal("CREATED"), done},
		{"PayPal", action, 200, minimal("PAYER_ACTION_REQUIRED"), pending},
		{"PayPal", probe, 200, minimal("CREATED"), unknown},
		{"PayPal", undo, 204, ``, done},
		{"PayPal", undo, 200, `{"status":"VOIDED"}`, done},
		{"PayPal", undo, 201, `{"status":"FAILED"}`, failed},
	} {
		client, url := remote.NewClient(providers[row.name].cfg), replying(t, row.status, row.body)
		var err error
		switch ctx := t.Context(); row.role {
		case action:
			_, err = remote.Action[struct{}](client, post(url))(ctx, saga.Call[Order]{})
		case undo:
			err = refundAt[int](client, url)(ctx, saga.Undo[Order, int]{})
		case probe:
			_, err = remote.Probe[struct{}](client, post(url), func(*remote.Reply) bool { return false })(ctx, saga.Call[Order]{})
		}
		answer := saga.AnswerOf(err)
		require.Equal(t, row.want, answer.Outcome, "%+v: %v", row, err)
		require.Equal(t, row.want == pending, plumbing.Get(answer).Accepted)
	}
}
