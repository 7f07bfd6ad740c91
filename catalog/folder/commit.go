package folder

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path"
	"reflect"
	"slices"

	"github.com/google/uuid"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/catalog/journal"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/storage/delta"
)

// maxAttempts is how often a commit starts again after another engine got in first.
const maxAttempts = 20

func (t *transaction) Commit(ctx context.Context) error {
	defer t.Rollback()
	if !slices.ContainsFunc(t.changes.sorted(), func(c *change) bool { return c.redefined || c.operation != "" }) {
		return nil
	}
	w, err := t.journal.Lock(ctx)
	if err != nil {
		return err
	}
	defer w.Unlock()
	for range maxAttempts {
		p := &commitPlan{transaction: t, ctx: ctx, state: w.State, id: uuid.NewString(), vacated: map[catalog.Key]*change{}}
		if err = p.build(); err != nil {
			return err
		}
		if err = t.store.Copy(ctx, p.from, p.to); err == nil {
			err = w.Commit(ctx, p.change)
		}
		if err == nil {
			p.checkpoint()
		} else if !journal.IsUndecided(err) {
			_ = t.store.Delete(context.WithoutCancel(ctx), p.fresh...) // no log names them
		} else if len(p.change.Moves) > 0 {
			t.staging = "" // whoever finishes the commit needs its files
		}
		if !errors.Is(err, journal.ErrOvertaken) {
			break
		}
	}
	return err
}

// commitPlan is the net effect of a transaction on the latest state.
type commitPlan struct {
	*transaction
	ctx   context.Context
	state *journal.State
	id    string
	// vacated has, by their old names, the tables that leave their folders.
	vacated map[catalog.Key]*change

	change journal.Change
	// from and to are the files to copy, and fresh those of to that the transaction wrote.
	from, to, fresh []string
}

func (p *commitPlan) build() error {
	var tables []*change
	p.change.Moves = map[string]string{}
	for _, c := range p.changes.sorted() {
		if err := p.checkDefinition(c); err != nil {
			return err
		}
		leaves := c.redefined && (c.now == nil || c.now.Key() != c.was.Key())
		if leaves && (c.was.Location != "" || c.was.Kind == catalog.KindSchema) {
			p.vacated[c.was.Key()] = c
		}
		if c.was.Kind.HasRows() && (c.now != nil || !c.redefined) {
			tables = append(tables, c)
		}
	}
	p.change.Put, p.change.Drop = p.changes.definitions()
	if err := p.checkObjects(p.state.With(p.change.Put, p.change.Drop)); err != nil {
		return err
	}
	for _, c := range tables {
		if err := p.addTable(c); err != nil {
			return err
		}
	}
	// An append can follow another engine's commit, so a table that cannot goes first, where losing only aborts.
	slices.SortStableFunc(p.change.Commits, func(a, b *delta.Commit) int { return rank(a) - rank(b) })
	return p.addRemovals()
}

func rank(c *delta.Commit) int {
	switch {
	case c.Appends:
		return 2
	case c.Version == 0:
		return 1
	}
	return 0
}

// checkDefinition fails if the object is no longer what the transaction took it for.
func (p *commitPlan) checkDefinition(c *change) error {
	current := p.state.ByID[c.was.ID]
	if reflect.DeepEqual(current, c.recorded) || c.redefined && reflect.DeepEqual(current, c.now) {
		if other := p.state.ByLocation[c.was.Location]; other == nil || other.ID == c.was.ID {
			return nil
		} else if c.redefined && c.now == nil && c.recorded != nil {
			return nil // dropped already, and its folder is another's
		}
	}
	return conflict(c.was, "altered or dropped")
}

func (p *commitPlan) checkObjects(after *journal.Objects) error {
	if len(p.change.Put)+len(p.change.Drop) == 0 {
		return nil
	}
	for _, o := range after.ByID {
		if after.ByKey[o.Key()] != o {
			return conflict(o, "created")
		}
		for _, need := range append(slices.Clip(o.Needs), catalog.Reference{ID: p.schemaID(o)}) {
			vanished := p.changes[o.ID] != nil && p.view.state.ByID[need.ID] != nil
			if after.ByID[need.ID] == nil && (vanished || slices.Contains(p.change.Drop, need.ID)) {
				return conflict(o, "changed what depends on, or is needed by,")
			}
		}
	}
	return nil
}

// schemaID returns the ID that o's schema had when the transaction last looked, unless the transaction has made it anew.
func (p *commitPlan) schemaID(o *catalog.Object) catalog.ID {
	key := catalog.Key{Name: o.Schema}
	schema := p.view.state.ByKey[key]
	if schema == nil || o.Schema == defaultSchema || slices.ContainsFunc(p.change.Put, func(o *catalog.Object) bool { return o.Key() == key }) {
		return 0
	}
	return schema.ID
}

func (p *commitPlan) latest(dir string) (*delta.Version, error) {
	return p.log(dir).Latest(p.ctx, p.store, dir)
}

func (p *commitPlan) addTable(c *change) (err error) {
	if c.was.IsSingleFile() {
		return p.addSingle(c)
	}
	var origin *delta.Version
	if c.was.Location != "" {
		if origin, err = p.latest(c.was.Location); err != nil {
			return err
		} else if origin == nil && !c.emptied {
			return conflict(c.was, "dropped")
		} else if origin != nil {
			err = c.checkReliances(origin)
		}
	}
	if err != nil || !c.redefined && c.operation == "" {
		return err
	}
	schema, files, err := c.over(origin)
	if err != nil {
		return err
	}
	dir, target, operation := c.was.Location, origin, c.operation
	if dir == "" || c.now != nil && c.now.Key() != c.was.Key() {
		if dir, target, err = p.claimFolder(c.now); err != nil {
			return err
		}
		if operation = creating; target != nil {
			operation = replacing
		}
		if origin != nil && !c.emptied {
			err = origin.CheckWritable(false)
		}
	}
	if err != nil {
		return err
	}
	if c.now != nil {
		placed := *c.now
		placed.Location = dir
		p.change.Put[slices.Index(p.change.Put, c.now)] = &placed
	}
	commit, err := delta.Prepare(dir, target, schema, files, cmp.Or(operation, "WRITE"), p.id)
	if err != nil || commit == nil {
		return err
	}
	if p.change.Commits = append(p.change.Commits, commit); target != nil {
		if err := target.CheckWritable(!commit.Appends && operation != delta.Compaction); err != nil {
			return err
		}
	}
	return p.addCopies(files, dir)
}

// claimFolder returns the folder for a table with a new name, and what is there: a table that the transaction takes away, or nil.
func (p *commitPlan) claimFolder(o *catalog.Object) (dir string, occupant *delta.Version, err error) {
	if leaving := p.vacated[o.Key()]; leaving != nil && p.stillOwns(leaving) && !leaving.was.IsSingleFile() {
		delete(p.vacated, o.Key())
		occupant, err = p.latest(leaving.was.Location)
		return leaving.was.Location, occupant, err
	}
	dir = path.Join(folderName(o.Schema), folderName(o.Name))
	if err := p.checkSchemaFolder(o); err != nil {
		return "", nil, err
	}
	if occupant, err = p.latest(dir); err != nil || occupant != nil {
		return "", nil, cmp.Or(err, conflict(o, "created"))
	}
	if files, err := p.now().list(p.ctx, dir); err != nil || slices.ContainsFunc(files, func(e entry) bool { return !e.isDir }) {
		return "", nil, cmp.Or[error](err, pgerr.New(pgerr.DuplicateFile, "folder %q holds other data files", dir))
	}
	return dir, nil, nil
}

func (p *commitPlan) now() *listing { return &listing{folder: p.folder, files: p.store} }

func (p *commitPlan) checkSchemaFolder(o *catalog.Object) error {
	if format := p.now().tableFormat(p.ctx, folderName(o.Schema)); format != "" {
		return pgerr.New(pgerr.DuplicateFile, "the folder of schema %q holds a %s table", o.Schema, format)
	}
	return nil
}

// stillOwns reports whether no other transaction has dropped the object, whose folder may then be another's.
func (p *commitPlan) stillOwns(c *change) bool {
	return c.recorded == nil || p.state.ByID[c.was.ID] != nil
}

func (p *commitPlan) addCopies(files []*delta.File, dir string) error {
	for _, f := range files {
		if f.Dir == dir {
			continue
		}
		for _, name := range f.Paths() {
			from, err := delta.Within(f.Dir, name)
			if err != nil {
				return err
			}
			if p.from, p.to = append(p.from, from), append(p.to, path.Join(dir, name)); f.Dir == p.staging {
				p.fresh = append(p.fresh, path.Join(dir, name))
			}
		}
	}
	return nil
}

func (p *commitPlan) addRemovals() error {
	p.change.Removals = map[string][]string{}
	for _, c := range p.vacated {
		switch dir := c.was.Location; {
		case !p.stillOwns(c):
		case c.was.IsSingleFile():
			p.change.Removals[dir] = []string{dir}
		case c.was.Kind == catalog.KindSchema:
			p.change.Removals[folderName(c.was.Name)] = []string{folderName(c.was.Name)}
		default:
			latest, err := p.latest(dir)
			if latest != nil && c.now == nil {
				err = c.checkReliances(latest)
			}
			if latest != nil && err == nil {
				p.change.Removals[dir], err = latest.Belongings(p.ctx, p.store, dir)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// checkpoint is upkeep after the commit, so its failure is only logged.
func (p *commitPlan) checkpoint() {
	for _, c := range p.change.Commits {
		if c.Version == 0 || c.Version%delta.CheckpointInterval != 0 {
			continue
		}
		latest, err := p.latest(c.Dir)
		if latest != nil {
			err = latest.Checkpoint(p.ctx, p.store, c.Dir)
		}
		if err != nil {
			slog.Warn("could not write a checkpoint", "table", c.Dir, "cause", err)
		}
	}
}
