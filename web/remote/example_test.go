package remote_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/internal/postgres"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/remote"
)

type Order struct{ Cents int }

type Charge struct{ Cents int }

const accountSQL = `CREATE TABLE account AS SELECT 100 AS balance`

func charge(w http.ResponseWriter, r *http.Request) {
	var order Order
	if err := json.NewDecoder(r.Body).Decode(&order); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	tag, err := remote.Tx(r).Exec(r.Context(), `UPDATE account SET balance = balance - $1 WHERE balance >= $1`, order.Cents)
	if err == nil && tag.RowsAffected() == 0 {
		err = saga.FailCode("no_funds", errors.New("the balance is too low"))
	}
	if err != nil {
		remote.Error(r, err)
		return
	}
	_ = json.NewEncoder(w).Encode(Charge(order))
}

func refund(_ http.ResponseWriter, r *http.Request) {
	var charged Charge
	err := json.Unmarshal(remote.ActionReply(r).Body, &charged)
	if err == nil {
		_, err = remote.Tx(r).Exec(r.Context(), `UPDATE account SET balance = balance + $1`, charged.Cents)
	}
	remote.Error(r, err)
}

func ExampleAction() {
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Println(r.Header.Get("Idempotency-Key"))
		w.WriteHeader(http.StatusPaymentRequired)
	}))
	defer provider.Close()

	payments := remote.NewClient(remote.Config{Refusal: func(r *remote.Reply) string {
		if r.Status == http.StatusPaymentRequired {
			return "declined"
		}
		return ""
	}})
	capture := remote.Action[Charge](payments, func(ctx context.Context, c saga.Call[Order]) (*http.Request, error) {
		return remote.JSON(ctx, http.MethodPost, provider.URL+"/captures", c.Input)
	})
	pay := saga.Define("pay", 1, saga.Pivot("capture", capture))

	answer := <-pay.Invoke(context.Background(), saga.Invocation{Op: saga.OpDo, SagaID: "42", Step: "capture", Input: []byte(`{"Cents":30}`)})
	fmt.Println(answer.Outcome, answer.Code)
	// Output:
	// 42:capture
	// failed declined
}

func ExamplePayPal() {
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusCreated)
		fmt.Fprintln(w, `{"id":"2GG2","status":"DECLINED"}`)
	}))
	defer provider.Close()

	paypal := remote.NewClient(remote.PayPal())
	capture := remote.Action[Charge](paypal, func(ctx context.Context, c saga.Call[Order]) (*http.Request, error) {
		return remote.JSON(ctx, http.MethodPost, provider.URL+"/v2/payments/authorizations/0VF5/capture", c.Input)
	})

	_, err := capture(context.Background(), saga.Call[Order]{Key: "42:capture"})
	fmt.Println(saga.AnswerOf(err).Outcome, saga.AnswerOf(err).Code)
	// Output: failed declined
}

func ExampleConfig_judge() {
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, `{"state":"declined"}`)
	}))
	defer provider.Close()

	payments := remote.NewClient(remote.Config{Judge: func(r *remote.Reply, _ remote.Role) error {
		var payment struct{ State string }
		if err := json.Unmarshal(r.Body, &payment); err != nil {
			return err
		}
		switch payment.State {
		case "paid", "refunded":
			return nil
		case "declined":
			return saga.FailCode("declined", nil)
		case "queued":
			return saga.Accepted(time.Minute)
		}
		return fmt.Errorf("the payment is %q", payment.State)
	}})

	_, err := remote.Action[Charge](payments, func(ctx context.Context, c saga.Call[Order]) (*http.Request, error) {
		return remote.JSON(ctx, http.MethodPost, provider.URL, c.Input)
	})(context.Background(), saga.Call[Order]{Key: "42:pay"})
	fmt.Println(saga.AnswerOf(err).Outcome)
	// Output: failed
}

func ExampleServer_Mount() {
	ctx := context.Background()
	db, err := postgres.Open(ctx) // a throwaway database
	if err != nil {
		log.Panic(err)
	}
	defer db.Close()
	pool, err := pgxpool.New(ctx, db.URL)
	if err != nil {
		log.Panic(err)
	}
	defer pool.Close()
	guard := participant.NewGuard(pool, participant.Config{})
	if _, err := pool.Exec(ctx, accountSQL); errors.Join(err, guard.Migrate(ctx)) != nil {
		log.Panic("the tables could not be made")
	}

	mux := http.NewServeMux()
	remote.NewServer(guard, remote.ServerConfig{SharedScope: true}).Mount(mux, "/charges", charge, refund)
	bank := httptest.NewServer(mux)
	defer bank.Close()

	client := remote.NewClient(remote.Config{})
	step := remote.Compensatable[Charge](client, "charge", func(ctx context.Context, c saga.Call[Order]) (*http.Request, error) {
		return remote.JSON(ctx, http.MethodPost, bank.URL+"/charges", c.Input)
	})

	pay := saga.Define("pay", 1, step)
	for _, op := range []saga.Op{saga.OpDo, saga.OpUndoByKey, saga.OpDo} {
		answer := <-pay.Invoke(ctx, saga.Invocation{Op: op, SagaID: "42", Step: "charge", FirstSent: time.Now(), Input: []byte(`{"Cents":30}`)})
		fmt.Println(op, answer.Outcome)
	}
	// Output:
	// do done
	// undo_by_key done
	// do failed
}
