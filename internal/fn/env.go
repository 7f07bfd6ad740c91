package fn

import "time"

// Env is what functions and type input and output may know of a statement.
// It does not change while the statement runs.
type Env struct {
	Zone             *time.Location
	DateStyle        string // as SHOW prints it: "ISO, MDY"
	IntervalStyle    string
	ByteaOutput      string
	ExtraFloatDigits int
	TransactionStart time.Time
	StatementStart   time.Time
	User, Database   string
	SearchPath       []string // the schemas on it that exist
	BackendPID       int32
	// Done is closed when the statement is cancelled. It may be nil.
	Done <-chan struct{}
	// Settings is nil outside a connection.
	Settings Settings
}

// Cancelled reports whether Done is closed.
func (e *Env) Cancelled() bool {
	select {
	case <-e.Done:
		return true
	default:
		return false
	}
}

// Settings is a connection's run-time parameters, safe for concurrent use.
type Settings interface {
	Show(name string) (string, error)
	Set(name, value string, local bool) error
}

// DefaultEnv returns the environment of a new connection in UTC.
func DefaultEnv() *Env {
	now := time.Now()
	return &Env{
		Zone: time.UTC, DateStyle: "ISO, MDY", IntervalStyle: "postgres", ByteaOutput: "hex",
		ExtraFloatDigits: 1, TransactionStart: now, StatementStart: now,
	}
}
