// Package broker shows sagas that talk through a message broker: a command and
// its reply cross NATS JetStream, and one saga's event starts another.
//
// It is a module of its own, so that NATS stays out of Oxbow's dependencies.
package broker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oxbow/oxbow/db/outbox"
)

// Bus carries outbox events over JetStream. It is an [outbox.BatchPublisher].
type Bus struct {
	js     jetstream.JetStream
	stream jetstream.Stream
}

// NewBus creates the stream, if it is not there, with a copy on each of so many
// servers: three in production. Run them with the settings in nats.conf.
func NewBus(ctx context.Context, conn *nats.Conn, replicas int) (*Bus, error) {
	js, err := jetstream.New(conn, jetstream.WithPublishAsyncTimeout(5*time.Second))
	if err != nil {
		return nil, err
	}
	stream, err := js.CreateOrUpdateStream(ctx, jetstream.StreamConfig{
		Name: "SHOP", Subjects: []string{"shop.>"}, Storage: jetstream.FileStorage, Replicas: replicas,
		// A full stream refuses, and the event waits in its outbox.
		Discard: jetstream.DiscardNew,
		// A message must not outlive the records that recognise its repeats.
		MaxAge: 14 * 24 * time.Hour,
	})
	if err != nil {
		return nil, err
	}
	return &Bus{js, stream}, nil
}

// Publish returns once the stream has stored the event.
func (b *Bus) Publish(ctx context.Context, event outbox.Event) error {
	return b.PublishBatch(ctx, []outbox.Event{event})[0]
}

// PublishBatch sends every event, then waits for each acknowledgement.
func (b *Bus) PublishBatch(ctx context.Context, events []outbox.Event) []error {
	results := make([]error, len(events))
	acks := make([]jetstream.PubAckFuture, len(events))
	for i, event := range events {
		acks[i], results[i] = b.send(event)
	}
	for i, ack := range acks {
		if results[i] != nil {
			continue
		}
		select {
		case <-ack.Ok():
		case results[i] = <-ack.Err():
		case <-ctx.Done():
			results[i] = ctx.Err()
		}
	}
	return results
}

func (b *Bus) send(event outbox.Event) (jetstream.PubAckFuture, error) {
	data, err := json.Marshal(event)
	if err != nil {
		return nil, err
	}
	ack, err := b.js.PublishAsync(event.Topic, data, jetstream.WithMsgID(event.ID))
	if errors.Is(err, nats.ErrMaxPayload) || errors.Is(err, nats.ErrBadSubject) {
		return nil, fmt.Errorf("%w: %w", outbox.ErrPoison, err)
	}
	return ack, err
}

// Consume hands each event of a topic to handle, again and again until it
// returns nil, and stops when ctx ends. Replicas that give one name share the
// work. A message that comes again may overtake others, so a consumer that needs
// order sets MaxAckPending to 1.
func (b *Bus) Consume(ctx context.Context, name, topic string, handle func(context.Context, outbox.Event) error) error {
	consumer, err := b.stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
		Durable: name, FilterSubject: topic, AckPolicy: jetstream.AckExplicitPolicy, MaxDeliver: -1,
	})
	if err != nil {
		return err
	}
	consuming, err := consumer.Consume(func(msg jetstream.Msg) {
		var event outbox.Event
		err := json.Unmarshal(msg.Data(), &event)
		if err == nil {
			err = handle(ctx, event)
		}
		// If the broker misses either answer, it delivers the message again.
		if err == nil {
			_ = msg.Ack()
			return
		}
		slog.WarnContext(ctx, "an event was not handled and will come again", "consumer", name, "event_id", event.ID, "saga_id", event.SagaID, "error", err)
		_ = msg.NakWithDelay(time.Second)
	})
	if err != nil {
		return err
	}
	closed := consuming.Closed()
	select {
	case <-ctx.Done():
		consuming.Stop()
		<-closed
		return nil
	case <-closed:
		return fmt.Errorf("consumer %q was closed by the broker", name)
	}
}
