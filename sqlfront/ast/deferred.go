package ast

import "github.com/ursusd/ursusd/internal/types"

// Deferred is an expression of another dialect, which cannot be put in this one's terms until its operands' types are known.
type Deferred struct {
	At
	// Lower may be called many times, from any goroutine. An error is a panic of *pgerr.Error.
	Lower func(Binder) *Typed
}

// Binder is the planner, at the place of a Deferred.
type Binder interface {
	Bind(Expr) *Typed
	// Once returns the same value in a form that may be used many times.
	Once(*Typed) *Typed
	// Has reports whether a FROM item of the query at hand has the column.
	Has(*Column) bool
}

// Typed is an expression that a Binder has bound, for use in others that it binds.
type Typed struct {
	At
	Type types.Type
	// Scale is the most digits that a number has after its point, or -1 if that is unknown.
	Scale   int
	IsParam bool
	// Bound is the Binder's own.
	Bound any
}
