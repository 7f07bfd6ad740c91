package remote

import (
	"context"
	"sync"
	"time"
)

// Renewing keeps a credential, and fetches another before it expires or once it has been refused. It is safe for concurrent use.
type Renewing[T any] struct {
	// Fetch returns the zero time if it cannot tell when the value expires. It is nil for a Fixed one.
	Fetch func(context.Context) (value T, expires time.Time, err error)

	mu      sync.Mutex
	value   T
	valid   bool
	renewAt time.Time
}

// Fixed returns a credential that cannot be renewed.
func Fixed[T any](value T) *Renewing[T] { return &Renewing[T]{value: value, valid: true} }

// maxMargin is how long before its expiry a credential is replaced, if it lasts long enough.
const maxMargin = 5 * time.Minute

// Get returns a credential that is not known to be bad.
func (r *Renewing[T]) Get(ctx context.Context) (T, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.valid || !r.renewAt.IsZero() && time.Now().After(r.renewAt) {
		value, expires, err := r.Fetch(ctx)
		if err != nil {
			return value, err
		}
		r.set(value, expires)
	}
	return r.value, nil
}

// Set gives it a credential that came unasked.
func (r *Renewing[T]) Set(value T, expires time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.set(value, expires)
}

func (r *Renewing[T]) set(value T, expires time.Time) {
	if r.value, r.valid, r.renewAt = value, true, expires; !expires.IsZero() {
		r.renewAt = expires.Add(-min(time.Until(expires)/4, maxMargin))
	}
}

// Refused discards the credential, and reports whether another can be had.
func (r *Renewing[T]) Refused() bool {
	if r == nil || r.Fetch == nil {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.valid = false
	return true
}
