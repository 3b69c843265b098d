package alerts

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/jobs/internal/engine"
)

// A receiver says that it is up every announcePolls, and is away after silentPolls.
const announcePolls, silentPolls = 10, 60

// receiverOf takes the processes that have the same sagas for one application.
func receiverOf(host *engine.Host) store.Receiver {
	var names []string
	for _, plan := range host.Served() {
		names = append(names, plan.Name)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	return store.Receiver{ID: fmt.Sprintf("%.12x", sha256.Sum256(fmt.Append(nil, names))), Names: names}
}

// queue is fetched from only by this application's processes that have a hook.
func (c *courier) queue() string { return "alerts-" + c.receiver.ID }

func (c *courier) announce(ctx context.Context) error {
	if time.Since(c.announced) < announcePolls*c.timing.Poll {
		return nil
	}
	err := c.host.Store.SeeReceiver(ctx, c.receiver)
	if err == nil {
		c.announced = time.Now()
	}
	return err
}
