package remote_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/remote"
)

type payment struct {
	ID, Object string
	Amount     int
}

type checkedPayment payment

func (p *checkedPayment) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, (*payment)(p)) }

func probed[Out any](t *testing.T, cfg remote.Config, body string) (*Out, error) {
	t.Helper()
	never := func(*remote.Reply) bool { return false }
	return remote.Probe[Out](remote.NewClient(cfg), post(replying(t, 200, body)), never)(t.Context(), saga.Call[Order]{})
}

func TestAStripeListProbeGivesTheObjectInTheList(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"list", "search_result"} {
		body, want := `{"object":"`+kind+`","data":[{"object":"charge","id":"ch_1","amount":500,"status":"succeeded"}]}`, payment{"ch_1", "charge", 500}
		got, err := probed[payment](t, remote.Stripe(), body)
		require.NoError(t, err)
		require.Equal(t, want, *got)
		list, err := probed[struct{ Data []payment }](t, remote.Stripe(), body)
		require.NoError(t, err)
		require.Equal(t, []payment{want}, list.Data)
	}
}

func decodesTo[Out any](t *testing.T, want saga.Outcome, bodies ...string) {
	t.Helper()
	for _, body := range bodies {
		_, err := remote.Action[Out](remote.NewClient(remote.Config{}), post(replying(t, 200, body)))(t.Context(), saga.Call[Order]{})
		require.Equal(t, want, saga.AnswerOf(err).Outcome, body)
		_, err = probed[Out](t, remote.Config{}, body)
		require.Equal(t, want, saga.AnswerOf(err).Outcome, body)
	}
}

func TestAReplyWithNothingOfTheOutputIsUnknown(t *testing.T) {
	t.Parallel()
	nothing := []string{`{}`, `null`, `{"id":null}`, `{"result":{"id":"p1"}}`, `{"error":"busy"}`}
	decodesTo[payment](t, saga.OutcomeUnknown, nothing...)
	decodesTo[*payment](t, saga.OutcomeUnknown, nothing...)
	decodesTo[checkedPayment](t, saga.OutcomeUnknown, nothing...)
	decodesTo[struct{ Data payment }](t, saga.OutcomeUnknown, `{"data":{"other":1}}`)
	decodesTo[[]payment](t, saga.OutcomeUnknown, `[{"other":1}]`)
	decodesTo[int](t, saga.OutcomeUnknown, `null`)

	decodesTo[payment](t, saga.OutcomeDone, `{"amount":0}`, `{"id":"p1","more":1}`)
	decodesTo[checkedPayment](t, saga.OutcomeDone, `{"amount":0}`, `{"id":"p1","more":1}`)
	decodesTo[[]payment](t, saga.OutcomeDone, `[]`, `null`)
	decodesTo[int](t, saga.OutcomeDone, `0`)
	decodesTo[struct{}](t, saga.OutcomeDone, nothing...)
}
