package jobs_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// grant quotes what it cannot read, as many decoders do.
type grant struct {
	Token pickyText `json:"token"`
}

type pickyText string

func (p *pickyText) UnmarshalText(text []byte) error {
	if *p = pickyText(text); len(text) > 0 && text[0] == '!' {
		return fmt.Errorf("%s is malformed", text)
	}
	return nil
}

// stuckWithSecrets is a saga with a secret in its input and another in an output.
func stuckWithSecrets(t *testing.T) (*jobs.Client, *saga.Run) {
	t.Helper()
	return stuckWithSecretsOn(t, ct.Pool(t))
}

func stuckWithSecretsOn(t *testing.T, pool *pgxpool.Pool) (*jobs.Client, *saga.Run) {
	t.Helper()
	def := saga.Define("pay", 1,
		saga.NoUndo("login", func(context.Context, saga.Call[cardPayment]) (grant, error) { return grant{"tok_live"}, nil }),
		saga.Pivot("capture", func(context.Context, saga.Call[cardPayment]) (grant, error) {
			return grant{}, errors.New("no answer")
		}).Retry(saga.Policy{MaxAttempts: 1}))
	client := ct.Start(t, pool, ct.Sagas(def))
	return client, ct.Run(t, client, def.Request("a", cardPayment{Password: "hunter22"}), saga.Stuck)
}

func TestTextFromOutsideASagaLosesItsSecrets(t *testing.T) {
	t.Parallel()
	const pasted = "the gateway said hunter22 and tok_live"
	for name, act := range map[string]func(context.Context, *jobs.Client, *saga.Run) error{
		"a refusal": func(ctx context.Context, c *jobs.Client, run *saga.Run) error {
			return c.Settle(ctx, run.ID+":capture", nil, saga.Fail(errors.New(pasted)))
		},
		"a cancel": func(ctx context.Context, c *jobs.Client, run *saga.Run) error {
			_, err := c.Cancel(ctx, run.ID, pasted)
			return err
		},
		"a resolution": func(ctx context.Context, c *jobs.Client, run *saga.Run) error {
			_, err := c.Resolve(ctx, run.ID, jobs.Resolution{
				Action: jobs.MarkDone, Revision: run.Revision, Reason: pasted + " and tok_new", Output: json.RawMessage(`{"token":"tok_new"}`),
			})
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			client, run := stuckWithSecrets(t)
			require.NoError(t, act(asAda(t), client, run))
			shown := fmt.Sprint(sure(client.Story(t.Context(), run.ID))(t).History, sure(client.Audit(t.Context(), jobs.AuditFilter{}, jobs.Paging{}))(t).Items)
			require.Contains(t, shown, "the gateway said [hidden] and [hidden]")
			require.NotRegexp(t, "hunter22|tok_", shown)
		})
	}
}

func TestARefusedOutputIsNotQuotedAndAMaskedOneIsNotTaken(t *testing.T) {
	t.Parallel()
	client, run := stuckWithSecrets(t)
	ctx := asAda(t)
	markDone := func(output string) error {
		_, err := client.Resolve(ctx, run.ID, jobs.Resolution{Action: jobs.MarkDone, Revision: run.Revision, Reason: "r", Output: json.RawMessage(output)})
		return err
	}
	unreadable := markDone(`{"token":"!tok_bad"}`)
	require.ErrorIs(t, unreadable, jobs.ErrShape)
	require.NotContains(t, unreadable.Error(), "tok_bad")

	const masked = `{"token":"[hidden]"}`
	_, bulkErr := client.StartBulk(ctx, previewStuck(t, client, jobs.BulkMarkDone).Bulk.ID, jobs.BulkStart{Reason: "r", Output: json.RawMessage(masked)})
	_, enqueueErr := client.Enqueue(ctx, saga.Request{Name: "pay", Ref: "b", Input: json.RawMessage(`{"password":"[hidden]"}`)})
	for _, err := range []error{bulkErr, enqueueErr, markDone(masked)} {
		require.ErrorIs(t, err, jobs.ErrShape)
		require.ErrorContains(t, err, "real value")
	}
	sure(client.Enqueue(ctx, saga.Request{Name: "pay", Ref: "c", Input: json.RawMessage(`{"note":"[hidden]"}`)}))(t)
}
