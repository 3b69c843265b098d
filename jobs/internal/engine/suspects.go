package engine

import (
	"context"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/oxbow/oxbow/internal/machine"
)

// suspectWait is how long a call waits for room, in a slot that another could use.
const suspectWait = time.Second

// suspectRoom limits how many calls that have been in a crash run together, so
// that the next crash tells more about which of them is the cause.
type suspectRoom struct{ shares *semaphore.Weighted }

func newSuspectRoom() suspectRoom { return suspectRoom{semaphore.NewWeighted(machine.SuspectRoom)} }

// enter reports false if the call must be given back, for later or for another worker.
func (r suspectRoom) enter(ctx context.Context, share int64) bool {
	ctx, cancel := context.WithTimeout(ctx, suspectWait)
	defer cancel()
	return r.shares.Acquire(ctx, share) == nil
}

func (r suspectRoom) leave(share int64) { r.shares.Release(share) }

func turnedAwayFor() time.Duration { return suspectWait + rand.N(4*suspectWait) }
