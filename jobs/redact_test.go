package jobs_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// unanswered is a saga that sticks at a call to the bank, with an error that quotes its secret.
func unanswered() *saga.Definition[cardPayment] {
	return saga.Define("pay", 1, saga.Pivot("capture", func(_ context.Context, c saga.Call[cardPayment]) (string, error) {
		return "", errors.New("no answer for " + c.Input.Password)
	}).Retry(saga.Policy{MaxAttempts: 1}).Service("bank"))
}

func TestCodesThatWereStoredUnscrubbedAreNotShown(t *testing.T) {
	t.Parallel()
	pool, def, ctx := ct.Pool(t), unanswered(), asAda(t)
	client := ct.Start(t, pool, ct.Sagas(def))
	for _, password := range []string{"hunter22", "hunter33", saga.CodeInDoubt} {
		ct.Run(t, client, def.Request(fmt.Sprintf("%x", password), cardPayment{Password: password}), saga.Stuck)
	}
	require.NoError(t, client.Stop(ctx))
	sure(pool.Exec(ctx, `
		CREATE TEMP VIEW old AS SELECT id, 'bad_' || convert_from(decode(ref, 'hex'), 'UTF8') AS code FROM oxbow.sagas WHERE ref LIKE '68%';
		UPDATE oxbow.live l SET code = old.code FROM old WHERE l.id = old.id;
		UPDATE oxbow.alerts SET code = old.code FROM old WHERE saga_id = old.id`))(t)
	require.NoError(t, client.AddNote(ctx, "stuck:pay:capture:bad_hunter22", "asked the bank"))
	require.NoError(t, client.AddNote(ctx, "stuck:pay:capture:gone_4242424242424242", "all settled"))

	for _, listed := range []string{
		fmt.Sprint(sure(client.List(ctx, jobs.Filter{}, jobs.Paging{}))(t).Items), fmt.Sprint(sure(client.Alerts(ctx, jobs.AlertFilter{}))(t)),
	} {
		require.Contains(t, listed, "bad_[hidden]")
		require.Contains(t, listed, saga.CodeInDoubt, "Oxbow's own codes give nothing away")
		require.NotContains(t, listed, "hunter")
	}
	for range 2 {
		groups := sure(client.Queue(ctx))(t).Stuck
		require.Len(t, groups, 2)
		require.Equal(t, "stuck:pay:capture:bad_[hidden]", groups[0].ID)
		require.EqualValues(t, 2, groups[0].Count)
		require.Len(t, groups[0].Notes, 1)
		require.Len(t, sure(client.QueueEntries(ctx, sure(jobs.GroupFilter(groups[0].ID))(t), jobs.Paging{}))(t).Items, 2)
		require.Equal(t, "stuck:pay:capture:in_doubt", groups[1].ID)
	}
	require.NotRegexp(t, "hunter|42424242", fmt.Sprint(sure(client.Audit(ctx, jobs.AuditFilter{}, jobs.Paging{}))(t).Items))
}

func TestFreeTextLosesCardNumbersAndCredentialsAtEveryDoor(t *testing.T) {
	t.Parallel()
	pool, def, ctx := ct.Pool(t), unanswered(), asAda(t)
	client := ct.Start(t, pool, ct.Sagas(def))
	id := ct.Run(t, client, def.Request("r", cardPayment{Password: "hunter22"}), saga.Stuck).ID
	bank := func() jobs.Service { return sure(client.Services(ctx))(t)[0] }
	pgtest.Eventually(t, "the breaker has an error", func() bool { return bank().LastError != "" })
	require.Equal(t, "no answer for [hidden]", bank().LastError)

	const pasted, want = "4242 4242 4242 4242 at https://ops:pw0rd@bank.example/v1?key=k3y", "[hidden] at https://[hidden]@bank.example/v1?key=[hidden]"
	require.NoError(t, client.PauseService(ctx, "bank", pasted))
	require.Equal(t, want, bank().PauseReason)
	require.Zero(t, ct.Count(t, pool, `SELECT count(*) FROM oxbow.services WHERE state::text ~ 'pw0rd|k3y'`))
	require.NoError(t, client.ResumeService(ctx, "bank", pasted))
	require.NoError(t, client.Pause(ctx, "pay", 0, pasted))
	require.NoError(t, client.Resume(ctx, "pay", 0, pasted))
	require.NoError(t, client.DeclareRestore(ctx, pasted))
	require.NoError(t, client.AcknowledgeAlert(ctx, sure(client.Restore(ctx))(t).AlertID, pasted))
	require.NoError(t, client.ConfirmNothingLost(ctx, sure(client.Restore(ctx))(t).ID, pasted))
	require.NoError(t, client.AddNote(ctx, id, pasted))
	require.Equal(t, 8, ct.Count(t, pool, `SELECT count(*) FROM oxbow.audit WHERE reason = $1`, want))

	require.NoError(t, client.Assign(ctx, id, pasted))
	require.Equal(t, 1, ct.Count(t, pool, `SELECT count(*) FROM oxbow.notes WHERE owner = $1`, want))
}
