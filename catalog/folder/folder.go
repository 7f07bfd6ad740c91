// Package folder is the catalog of a directory:
//
//	<root>/<name>.parquet            public.<name>
//	<root>/<name>/_delta_log         public.<name>
//	<root>/<schema>/<name>.parquet   <schema>.<name>
//	<root>/<schema>/<name>/...       <schema>.<name>: a Delta table, or all the files below
//	<root>/_ursusd/                  the journal of definitions, and files not yet committed
//
// Tables are either found by listing, which ignores names that begin with a
// dot or an underscore, or recorded in the journal. Reading writes nothing.
//
// A transaction keeps its changes to itself, and its new files under _ursusd.
// At commit it works out the net effect on each folder, so a table that takes
// another's name becomes that folder's next version and nothing is ever moved.
package folder

import (
	"path/filepath"
	"sync"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/catalog/journal"
	"github.com/ursusd/ursusd/internal/memory"
	"github.com/ursusd/ursusd/storage"
	"github.com/ursusd/ursusd/storage/cache"
	"github.com/ursusd/ursusd/storage/delta"
	"github.com/ursusd/ursusd/storage/local"
)

const defaultSchema = "public"

// Options say where a catalog is and what it may use.
type Options struct {
	Name, Root string
	Cache      *cache.Cache
	// Pool and Threads are for writing.
	Pool    *memory.Pool
	Threads int
}

type folder struct {
	Options
	store   storage.WritableStore
	journal *journal.Journal
	logs    sync.Map // the *delta.Log of each table's path
	running sync.Map // the start of each *transaction that has read anything
}

// New returns the catalog of a directory. While that does not exist, it has no tables.
func New(o Options) (_ catalog.Catalog, err error) {
	o.Root, err = filepath.Abs(o.Root)
	return newFolder(o, &local.Store{Root: o.Root}), err
}

func newFolder(o Options, store storage.WritableStore) *folder {
	return &folder{Options: o, store: store, journal: journal.New(store)}
}

func (f *folder) Name() string { return f.Options.Name }

func (f *folder) Begin() catalog.Transaction { return &transaction{folder: f} }

func (f *folder) log(dir string) *delta.Log {
	log, _ := f.logs.LoadOrStore(dir, new(delta.Log))
	return log.(*delta.Log)
}
