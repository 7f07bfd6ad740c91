// Package session runs one client's statements. It knows nothing of sockets:
// the wire protocol and the command line both drive it and give it an Output.
//
// Every exported step runs inside a transaction, which it opens if need be. A
// step that fails has already aborted that transaction, and returns a
// *pgerr.Error whose Position counts characters.
package session

import (
	"cmp"
	"context"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/catalog/folder"
	"github.com/ursusd/ursusd/catalog/mount"
	"github.com/ursusd/ursusd/catalog/temp"
	_ "github.com/ursusd/ursusd/internal/builtin" // registers the functions
	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/memory"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
	"github.com/ursusd/ursusd/server/settings"
	"github.com/ursusd/ursusd/server/state"
	"github.com/ursusd/ursusd/sqlfront"
	"github.com/ursusd/ursusd/storage/cache"
	"github.com/ursusd/ursusd/storage/spill"
	"github.com/ursusd/ursusd/vexec"
)

// DefaultName names the first user, and the catalog that a data folder becomes.
const DefaultName = "ursus"

// Database is what all sessions share.
type Database struct {
	Catalogs *mount.Set
	Engine   *vexec.Engine
	Memory   *memory.Pool
	Spill    *spill.Dir
	// Roles are at first only in memory.
	Roles *state.Roles
	// ComputeThreads is how many heavy statements may compute at once, or 0 if the config file does not say.
	ComputeThreads int
}

// NewDatabase returns a database of the catalogs that open gives.
func NewDatabase(threads int, memoryLimit int64, open func(catalog.Resources) (*mount.Set, error)) (*Database, error) {
	pool := memory.NewPool(memoryLimit)
	catalogs, err := open(catalog.Resources{Cache: cache.New(pool), Pool: pool, Threads: threads})
	if err != nil {
		return nil, err
	}
	dir := new(spill.Dir)
	return &Database{Catalogs: catalogs, Engine: vexec.NewEngine(threads, pool, dir), Spill: dir, Memory: pool, Roles: state.Dir("").Roles(DefaultName)}, nil
}

// OpenFolder returns the database of the files in a folder.
func OpenFolder(root string, threads int, memoryLimit int64) (*Database, error) {
	return NewDatabase(threads, memoryLimit, func(r catalog.Resources) (*mount.Set, error) {
		files, err := folder.NewLocal(DefaultName, root, r)
		if err != nil {
			return nil, err
		}
		return mount.NewSet(mount.Member{Catalog: files})
	})
}

// Shape says how a result's rows are to be sent.
type Shape struct {
	Fields  []types.Field
	Formats Formats
	Env     *fn.Env
}

// Formats says which values are binary: none if empty, all alike if it has one entry, else one each.
type Formats []bool

// Binary reports whether value i is binary.
func (f Formats) Binary(i int) bool { return len(f) > 0 && f[min(i, len(f)-1)] }

// Output receives what statements produce.
type Output interface {
	// Begin comes before the rows of each statement that returns any.
	Begin(Shape)
	// Rows takes a batch, which is valid only during the call. It may block.
	Rows(*vector.Batch) error
	// Complete ends a statement. The tag is empty if the statement was.
	Complete(tag string)
	Notice(severity string, report *pgerr.Error)
}

// Client is who a session serves.
type Client struct {
	// Role has given its password. It is 0 for the first user on the command line, who needs none.
	Role catalog.RoleID
	// Database names a catalog. It is empty for the default one.
	Database string
	PID      int32
	Settings map[string]string
	Output   Output
	// Copier is nil for a client that cannot COPY.
	Copier Copier
}

// Session is a client's state. Only Cancel may be called from another goroutine.
type Session struct {
	Settings *settings.Settings

	db          *Database
	catalog     *mount.View // the one connected to
	client      Client
	who         identity
	txn         transaction
	temp        *temp.Schema
	prepared    map[string]*Prepared
	portals     map[string]*portal
	portalsMade int
	lastProfile *vector.Batch
	stepStart   time.Time
	counts      *counts
	// hasCommitActions says that some table has been created with ON COMMIT.
	hasCommitActions bool

	mu     sync.Mutex
	cancel context.CancelCauseFunc // of the running step, or nil
}

// Open starts a session.
func (d *Database) Open(client Client) (*Session, error) {
	home := d.Catalogs.Find(cmp.Or(client.Database, d.Catalogs.Default().Name()))
	if home == nil {
		return nil, pgerr.New(pgerr.InvalidCatalogName, `database "%s" does not exist`, client.Database).
			WithHint(`This server has "%s".`, strings.Join(d.Catalogs.Names(), `", "`))
	}
	s := &Session{
		db: d, catalog: home, client: client,
		prepared: map[string]*Prepared{}, portals: map[string]*portal{},
	}
	s.temp = temp.New(d.Memory, d.Spill, s.spillAfter)
	s.counts = &counts{store: s.temp.Begin(home.Begin()), current: map[catalog.ID]int64{}}
	var err error
	if s.Settings, err = s.logIn(); err != nil {
		return nil, err
	}
	return s, nil
}

// Close rolls back and frees everything.
func (s *Session) Close() {
	s.rollback()
	s.closePortals(func(*portal) bool { return true })
	s.temp.Close()
}

// The reasons for which a statement is cancelled.
var (
	ErrCanceled = pgerr.From(context.Canceled)
	errTimeout  = pgerr.From(context.DeadlineExceeded)
)

// Cancel makes the running step, if there is one, fail with cause.
func (s *Session) Cancel(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cancel != nil {
		s.cancel(cause)
	}
}

func (s *Session) setCancel(cancel context.CancelCauseFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancel = cancel
}

// Run runs the statements in sql, as one transaction unless they say otherwise.
func (s *Session) Run(sql string) error {
	err := s.step(sql, func(ctx context.Context) error {
		statements, err := sqlfront.Parse(sql)
		if err == nil && len(statements) == 0 {
			s.client.Output.Complete("")
		}
		delete(s.prepared, "")
		for i := 0; i < len(statements) && err == nil; i++ {
			s.begin()
			s.txn.implicit = len(statements) > 1
			p := s.newPortal("", &Prepared{statement: statements[i]})
			_, err = s.runPortal(ctx, p, 0, i == len(statements)-1)
			s.ClosePortal("")
		}
		return err
	})
	return cmp.Or(err, s.Sync())
}

// step runs work so that it can be cancelled, and so that a panic fails only the statement.
func (s *Session) step(sql string, work func(context.Context) error) (err error) {
	ctx, cancel := context.WithCancelCause(context.Background())
	s.setCancel(cancel)
	s.stepStart = time.Now()
	s.begin()
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case *pgerr.Error:
			err = fault
		default:
			slog.Error("statement panicked", "panic", fault, "stack", string(debug.Stack()))
			err = pgerr.Internal("internal error: %v", fault)
		}
		s.setCancel(nil)
		cancel(nil)
		if err != nil {
			s.Abort()
			report := *pgerr.From(err)
			report.Position = characterPosition(sql, report.Position)
			err = &report
		}
	}()
	return work(ctx)
}

func characterPosition(sql string, position int) int {
	if position < 1 || position > len(sql)+1 {
		return 0
	}
	return utf8.RuneCountInString(sql[:position-1]) + 1
}

// env returns what functions may know of the present statement, but for its search path.
func (s *Session) env() *fn.Env {
	get := s.Settings.Get
	return &fn.Env{
		Zone: get("timezone").Zone, DateStyle: get("datestyle").Text, IntervalStyle: get("intervalstyle").Text,
		ByteaOutput: get("bytea_output").Text, ExtraFloatDigits: int(get("extra_float_digits").Number),
		TransactionStart: s.txn.start, StatementStart: s.stepStart,
		User: s.actor().Name(), SessionUser: s.sessionUser(), Database: s.catalog.Name(), BackendPID: s.client.PID, Settings: s.Settings,
	}
}

func (s *Session) notify(severity string, report *pgerr.Error) {
	level := slices.Index(settings.MessageLevels, strings.ToLower(severity))
	if int64(level) >= s.Settings.Get("client_min_messages").Number {
		s.client.Output.Notice(severity, report)
	}
}
