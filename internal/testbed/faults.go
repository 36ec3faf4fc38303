package testbed

import (
	"errors"
	"sync/atomic"

	"github.com/basindb/basin/internal/pace"
	"github.com/basindb/basin/storage"
)

// ErrInjected is a failure that a test has caused.
var ErrInjected = errors.New("injected failure")

// Interceptor stands in for a call that writes to the store. It may make the call, or not.
type Interceptor func(method string, call func() error) error

// Faults is a real store whose writes a test can fail or hold up.
type Faults struct {
	*storage.Store
	interceptor atomic.Pointer[Interceptor]
}

// Set puts an interceptor in front of every write from now on.
func (f *Faults) Set(intercept Interceptor) { f.interceptor.Store(&intercept) }

func (f *Faults) through(method string, call func() error) error {
	if intercept := f.interceptor.Load(); intercept != nil {
		return (*intercept)(method, call)
	}
	return call()
}

// Append is the store's, intercepted.
func (f *Faults) Append(id storage.ID, first uint64, entries [][]byte) error {
	return f.through("Append", func() error { return f.Store.Append(id, first, entries) })
}

// Trim is the store's, intercepted.
func (f *Faults) Trim(id storage.ID, through uint64) error {
	return f.through("Trim", func() error { return f.Store.Trim(id, through) })
}

// Define is the store's, intercepted.
func (f *Faults) Define(definition []byte) (id storage.ID, err error) {
	err = f.through("Define", func() (err error) {
		id, err = f.Store.Define(definition)
		return err
	})
	return id, err
}

// Drop is the store's, intercepted.
func (f *Faults) Drop(id storage.ID) error {
	return f.through("Drop", func() error { return f.Store.Drop(id) })
}

// SaveSnapshot is the store's, intercepted.
func (f *Faults) SaveSnapshot(id storage.ID, position uint64, snapshot []byte, p pace.Pace) error {
	return f.through("SaveSnapshot", func() error { return f.Store.SaveSnapshot(id, position, snapshot, p) })
}

// Reclaim is the store's, intercepted.
func (f *Faults) Reclaim() (moved storage.Moved, err error) {
	err = f.through("Reclaim", func() (err error) {
		moved, err = f.Store.Reclaim()
		return err
	})
	return moved, err
}
