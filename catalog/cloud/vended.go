package cloud

import (
	"context"
	"time"

	"github.com/ursusd/ursusd/storage/bucket/s3"
	"github.com/ursusd/ursusd/storage/remote"
)

// Grant is credentials that a catalog gives out for some files. At most one kind is set.
type Grant struct {
	Keys       s3.Keys
	SAS, Token string
	// Expires is zero if unknown.
	Expires time.Time
}

// Granted returns a locator like l that uses a grant, if that has anything, and asks for another
// when it runs out. It also returns a function that takes a grant which has come unasked.
func (l *Locator) Granted(first Grant, renew func(context.Context) (Grant, error)) (_ *Locator, update func(Grant)) {
	with := &Locator{S3: l.S3, Azure: l.Azure, Local: l.Local}
	switch {
	case first.Keys.ID != "":
		with.S3.Keys, update = renewing(renew, func(g Grant) s3.Keys { return g.Keys })
	case first.SAS != "":
		with.Azure.Key, with.Azure.Token = "", nil
		with.Azure.SAS, update = renewing(renew, func(g Grant) string { return g.SAS })
	case first.Token != "":
		with.Azure.Key, with.Azure.SAS = "", nil
		with.Azure.Token, update = renewing(renew, func(g Grant) string { return g.Token })
	default:
		return with, func(Grant) {}
	}
	update(first)
	return with, update
}

func renewing[T any](renew func(context.Context) (Grant, error), part func(Grant) T) (*remote.Renewing[T], func(Grant)) {
	r := &remote.Renewing[T]{Fetch: func(ctx context.Context) (T, time.Time, error) {
		g, err := renew(ctx)
		return part(g), g.Expires, err
	}}
	return r, func(g Grant) { r.Set(part(g), g.Expires) }
}
