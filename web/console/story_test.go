package console_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
)

type guest struct {
	Name     string `json:"name"`
	Passport string `json:"passport" oxbow:"secret"`
}

func storyOf(t *testing.T, client *jobs.Client, id string) *jobs.Story {
	t.Helper()
	story, err := client.Story(t.Context(), id)
	require.NoError(t, err)
	return story
}

func TestOxbowsOwnStepsAreSpelledOut(t *testing.T) {
	require.Equal(t, "the whole saga", console.StepTitle("$saga"))
	require.Equal(t, "ticket.3", console.StepTitle("ticket.3"))
	require.Equal(t, "sagas at the locks", jobs.Filter{Step: saga.LocksStep}.String())
}

func TestMaskingReachesItemsAndContradictionsAndLeavesTheOriginal(t *testing.T) {
	t.Parallel()
	ticket := saga.NoUndo("ticket", func(_ context.Context, c saga.Call[guest]) (guest, error) { return c.Input, nil })
	def := saga.Define("trip", 1, saga.ForEach("guests", func(c saga.Call[[]guest]) []guest { return c.Input }, ticket))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
	run := ct.Run(t, client, def.Request("1", []guest{{"Ann", "XX111"}}), saga.Completed)
	require.ErrorIs(t, client.Settle(t.Context(), run.ID+":ticket.0", guest{"Bob", "XX222"}, nil), jobs.ErrConflict)

	story := storyOf(t, client, run.ID)
	story.History = append(story.History, jobs.Event{Step: "$saga", Output: json.RawMessage(`"XX333"`)})
	masked, err := json.Marshal(console.MaskStory(story))
	require.NoError(t, err)
	require.NotContains(t, string(masked), "XX")
	require.Contains(t, string(masked), `"ticket.0":{"name":"Ann","passport":"[hidden]"}`)
	require.Contains(t, string(masked), `{"name":"Bob","passport":"[hidden]"}`)
	require.Equal(t, run.Outputs, story.Run.Outputs)
}

func TestTheAccountSaysWhatIsKnownInDoubtAndOwed(t *testing.T) {
	t.Parallel()
	do := func(_ context.Context, c saga.Call[map[string]string]) (bool, error) {
		return true, map[string]error{"silent": errors.New("timeout"), "no": saga.Fail(errors.New("no")), "down": saga.NoEffect(errors.New("down"))}[c.Input[c.Step]]
	}
	undo := func(_ context.Context, u saga.Undo[map[string]string, bool]) error {
		return map[string]error{"no": saga.Fail(errors.New("no"))}[u.Input["undo "+u.Step]]
	}
	once := saga.Policy{MaxAttempts: 1}
	def := saga.Define("s", 1, saga.Compensatable("reserve", do, undo), saga.Compensatable("hold", do, undo),
		saga.Pivot("capture", do).Retry(once), saga.Retriable("ship", do).Retry(once))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
	explain := func(ref string, input map[string]string) (console.Account, *saga.Run) {
		run := ct.Run(t, client, def.Request(ref, input), saga.Stuck)
		return console.Explain(storyOf(t, client, run.ID)), run
	}

	account, run := explain("pivot", map[string]string{"capture": "silent"})
	require.Equal(t, console.Account{
		Headline: "Stuck at capture because no attempt got a clear answer.",
		Known:    []string{"Took effect: reserve, hold."},
		InDoubt: []string{"capture may or may not have taken effect. It was first sent on " + run.Steps[2].FirstSent.UTC().Format(time.DateTime) +
			" UTC. Ask the service about the key " + run.ID + ":capture, or " + saga.Call[int]{Key: run.ID + ":capture"}.UUID() + " if it was sent as a UUID."},
		Owed: []string{"A definite answer about capture.", "To be undone unless the saga goes forward: hold, reserve."},
	}, account)

	account, _ = explain("undo", map[string]string{"capture": "no", "undo hold": "no"})
	require.Equal(t, console.Account{
		Headline: "Stuck while rolling back, at hold because the service refused the undo.",
		Known: []string{
			"Took effect: reserve, hold.", "Had no effect: capture.", "The undo has had no effect so far: hold.",
			"The saga is rolling back, and will not go forward again.",
		},
		InDoubt: []string{},
		Owed:    []string{"Still to be undone, in this order: hold, reserve."},
	}, account)

	account, _ = explain("ship", map[string]string{"ship": "down"})
	require.Equal(t, console.Account{
		Headline: "Stuck at ship because every attempt has been used.",
		Known:    []string{"Took effect: reserve, hold, capture.", "Had no effect: ship.", "The saga is past its point of no return, so nothing will be undone."},
		InDoubt:  []string{},
		Owed:     []string{"Still to be done: ship."},
	}, account)
}

func TestAHandlersCodeIsNotTakenForOneOfOxbows(t *testing.T) {
	t.Parallel()
	def := saga.Define("s", 1, saga.Pivot("charge", func(context.Context, saga.Call[int]) (int, error) {
		return 0, saga.FailCode(saga.CodeExpired, errors.New("the card has expired"))
	}))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
	run := ct.Run(t, client, def.Request("r", 0), saga.Compensated)
	require.Contains(t, console.Explain(storyOf(t, client, run.ID)).Headline, "the service refused (expired)")
}
