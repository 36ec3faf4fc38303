package server

import (
	"sync"
	"sync/atomic"

	"github.com/basindb/basin/api"
)

// The bounds that keep the server's RAM level under any number of callers. Nobody waits for room: a request that
// finds none is told to come again.
const (
	// MaxBodyBytes bounds the body of a request.
	MaxBodyBytes = 16 << 20
	// MaxAnswerBytes bounds its answers.
	MaxAnswerBytes = 6 * MaxBodyBytes

	// rowsPerBody is how many times its size a body takes, at most, while it is worked on.
	rowsPerBody = 4
	// usualAnswers is how many times its size the answers to a body take, if its rows are short.
	usualAnswers = MaxAnswerBytes / MaxBodyBytes

	// arrivingBytes are for bodies on their way in. They are apart so that uploads cannot starve the work that ends them.
	arrivingBytes = 8 * MaxBodyBytes
	// workingBytes are for bodies being worked on and replies on their way out: just enough for the largest request.
	workingBytes = 2 * (rowsPerBody*MaxBodyBytes + MaxAnswerBytes + MaxBodyBytes)
)

// pool is a budget of RAM. A request may take at most half of what is free, so large ones never shut out smaller ones.
type pool struct{ free atomic.Int64 }

// claim is one request's part of a pool.
type claim struct {
	pool  *pool
	bytes int
}

// grow raises the claim to so many bytes.
func (c *claim) grow(bytes int) error {
	for more := int64(bytes - c.bytes); more > 0; {
		free := c.pool.free.Load()
		if free-more < int64(bytes) {
			return api.Errorf(api.CodeOverloaded, "the server is busy with other large requests, and did nothing with this one; send it again shortly")
		}
		if c.pool.free.CompareAndSwap(free, free-more) {
			c.bytes = bytes
			break
		}
	}
	return nil
}

// shrink lowers the claim to so many bytes.
func (c *claim) shrink(bytes int) {
	if bytes < c.bytes {
		c.pool.free.Add(int64(c.bytes - bytes))
		c.bytes = bytes
	}
}

// room is the claim of a request that is being worked on: for its rows, and for its answers as they come.
type room struct {
	claim
	forRows int

	mu      sync.Mutex
	answers int
}

// expect takes room for the rows, and for so many bytes of answers.
func (r *room) expect(answers int) error { return r.grow(r.forRows + answers) }

// afford takes room for more answers.
func (r *room) afford(bytes int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.answers += bytes; r.answers > MaxAnswerBytes {
		return api.Errorf(api.CodeTooLarge, "the answers would pass the limit of %d MiB; send fewer rows at a time", MaxAnswerBytes>>20)
	}
	return r.expect(r.answers)
}
