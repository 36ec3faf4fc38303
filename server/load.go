package server

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/basindb/basin/api"
)

// The bounds that keep the server's RAM level under any number of callers.
const (
	// MaxBodyBytes bounds the body of a request.
	MaxBodyBytes = 16 << 20
	// smallBytes is the size up to which a body or reply is not counted, so that bulk traffic never turns it away.
	smallBytes = 64 << 10
	// maxHeldBytes bounds the bodies and replies that are in RAM at once.
	maxHeldBytes = 8 * MaxBodyBytes
	// maxWorkingBytes bounds the bodies being worked on at once, each of which takes several times its size.
	maxWorkingBytes = 2 * MaxBodyBytes
	// maxQueueing is how long a body may wait to be worked on.
	maxQueueing = 20 * time.Second
)

// load counts the bytes that requests take.
type load struct {
	held    atomic.Int64
	working *semaphore.Weighted
}

func newLoad() *load { return &load{working: semaphore.NewWeighted(maxWorkingBytes)} }

func overloaded() *api.Problem {
	return api.Errorf(api.CodeOverloaded, "the server is busy with other large requests, and did nothing with this one; send it again shortly")
}

// claim is one request's share of the load.
type claim struct {
	load          *load
	held, working int64
}

// hold counts so many bytes in place of those counted so far, and says whether there is room for them.
func (c *claim) hold(bytes int) bool {
	if bytes <= smallBytes {
		bytes = 0
	}
	total := c.load.held.Add(int64(bytes) - c.held)
	c.held = int64(bytes)
	return bytes == 0 || total <= maxHeldBytes
}

// work waits until the body that is held may be worked on.
func (c *claim) work(ctx context.Context, bytes int, answering bool) error {
	if bytes <= smallBytes {
		// Even a small body can ask for a large reply, so none is taken while far too many are waiting to be read.
		if c.load.held.Load() > 2*maxHeldBytes {
			return overloaded()
		}
		return nil
	}
	if answering {
		bytes += bytes / 2 // so that two of the largest replies are never built at once
	}
	ctx, cancel := context.WithTimeout(ctx, maxQueueing)
	defer cancel()
	if c.load.working.Acquire(ctx, int64(bytes)) != nil {
		return overloaded()
	}
	c.working = int64(bytes)
	return nil
}

// rest ends the work, and holds the reply in place of the body. A slow reader then keeps nobody waiting.
func (c *claim) rest(replyBytes int) {
	if c.working > 0 {
		c.load.working.Release(c.working)
	}
	c.working = 0
	c.hold(replyBytes)
}
