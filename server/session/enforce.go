package session

import (
	"context"
	"fmt"
	"strings"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/internal/ident"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/vector"
	"github.com/ursusd/ursusd/planner"
	"github.com/ursusd/ursusd/sqlfront"
	"github.com/ursusd/ursusd/sqlfront/ast"
)

// enforcer keeps a statement's keys. Each check and each referential action is one
// SQL statement over all the changed rows, which it reads as the table changedRows.
type enforcer struct {
	*Session
	job *job
	// Actions may queue more of both. Checks wait until none is left.
	actions, checks []func() error
}

const (
	changeSchema = "pg_change"
	changedRows  = changeSchema + ".changed"
)

// changeOverlay adds changedRows to a snapshot.
type changeOverlay struct {
	catalog.Snapshot
	rows *kept
}

func (o changeOverlay) Table(ctx context.Context, schema, name string) (*catalog.Table, error) {
	if schema == changeSchema && o.rows != nil {
		return o.rows.table()
	}
	return o.Snapshot.Table(ctx, schema, name)
}

// apply edits one table, checks its unique keys and queues the work on foreign keys.
func (e *enforcer) apply(j *job, change *planner.Change, feed func(*writer) error) (*writer, error) {
	t := change.Table
	edit, err := e.txn.catalog.Edit(j.ctx, t)
	if err != nil {
		return nil, err
	}
	defer edit.Close()
	w := e.newWriter(j, change, edit)
	w.discreet = !e.job.mayRead(t.Object)
	if err := feed(w); err != nil {
		return nil, err
	} else if err := edit.Finish(); err != nil {
		return nil, err
	}
	if change.Reads && w.adds {
		e.txn.catalog.Rely(t, catalog.Inserts)
	}
	for i, r := range change.Referrers {
		e.queueReferrer(t.Object, r, w.lost[i])
	}
	for _, k := range t.Constraints {
		if !w.adds || !w.affects(k) {
			continue
		} else if k.Kind == catalog.ForeignKey {
			e.checks = append(e.checks, func() error { return e.checkParents(t.Object, k, w.added) })
		} else if key, err := e.duplicate(t.Object, k, w.added); err != nil {
			return nil, err
		} else if key != nil {
			report := violated(t.Object, k, pgerr.UniqueViolation, `duplicate key value violates unique constraint "%s"`, k.Name)
			if e.job.mayRead(t.Object) {
				report = report.WithDetail("Key %s already exists.", showKey(k.KeyExpressions(), key))
			}
			return nil, report
		}
	}
	return w, nil
}

func (e *enforcer) finish() error {
	for _, queue := range []*[]func() error{&e.actions, &e.checks} {
		for len(*queue) > 0 {
			next := (*queue)[0]
			*queue = (*queue)[1:]
			if err := next(); err != nil {
				return err
			}
		}
	}
	return nil
}

// validate checks a table's rows against a new constraint.
func (s *Session) validate(ctx context.Context, t *catalog.Table, k catalog.Constraint) error {
	return s.withJob(ctx, arguments{}, func(j *job) error {
		e := &enforcer{Session: s, job: j}
		s.txn.catalog.Rely(t, catalog.Inserts)
		switch k.Kind {
		case catalog.ForeignKey:
			return e.checkParents(t.Object, k, nil)
		case catalog.Check:
			row, err := e.find(nil, "SELECT 1 FROM %s WHERE NOT (%s)", sqlName(t.Object), k.Condition)
			if row != nil {
				return violated(t.Object, k, pgerr.CheckViolation, `check constraint "%s" of relation "%s" is violated by some row`, k.Name, t.Name)
			}
			return err
		}
		key, err := e.duplicate(t.Object, k, nil)
		if key != nil {
			return violated(t.Object, k, pgerr.UniqueViolation, `could not create unique index "%s"`, k.Name).
				WithDetail("Key %sis duplicated.", e.shownKey(t.Object, k.KeyExpressions(), key))
		}
		return err
	})
}

func violated(t *catalog.Object, k catalog.Constraint, code pgerr.Code, format string, args ...any) *pgerr.Error {
	return pgerr.New(code, format, args...).About(pgerr.Subject{Schema: t.Schema, Table: t.Name, Constraint: k.Name})
}

// shownKey is showKey and a space, or nothing if the user may not read the table.
func (e *enforcer) shownKey(t *catalog.Object, names, values []string) string {
	if !e.job.mayRead(t) {
		return ""
	}
	return showKey(names, values) + " "
}

func showKey(names, values []string) string {
	return fmt.Sprintf("(%s)=(%s)", strings.Join(names, ", "), strings.Join(values, ", "))
}

func sqlName(o *catalog.Object) string { return ident.Quote(o.Schema, o.Name) }

// listed joins a piece of SQL for each of names. In the format, %[1]s is the name and %[2]d its place.
func listed(names []string, format, separator string) string {
	pieces := make([]string, len(names))
	for i, name := range names {
		pieces[i] = fmt.Sprintf(format, name, i)
	}
	return strings.Join(pieces, separator)
}

// run parses a statement and gives it a job that sees all changes so far.
func (e *enforcer) run(changed *kept, sql string, work func(*job, ast.Statement) error) error {
	statements, err := sqlfront.Parse(sql)
	if err == nil {
		err = e.withJob(e.job.ctx, arguments{}, func(j *job) error {
			j.catalog, j.trusted = changeOverlay{j.catalog, changed}, true
			return work(j, statements[0])
		})
	}
	if err != nil {
		// Its position is not in the client's text.
		report := *pgerr.From(err)
		report.Position = 0
		return &report
	}
	return nil
}

// find returns the values of one row of a query, or nil if it has none.
func (e *enforcer) find(changed *kept, format string, args ...any) (row []string, err error) {
	err = e.run(changed, fmt.Sprintf(format, args...)+" LIMIT 1", func(j *job, statement ast.Statement) error {
		q, err := j.plan(statement.(*ast.Query))
		if err != nil {
			return err
		}
		return j.each(q, func(batch *vector.Batch) error {
			if batch.Rows > 0 {
				row = spell(q.Output, batch, 0, j.env)
			}
			return nil
		})
	})
	return row, err
}

// rely makes the commit fail if others change a table in a way that a check of it did not see.
func (e *enforcer) rely(o *catalog.Object, against catalog.Changes) error {
	t, err := e.job.catalog.Table(e.job.ctx, o.Schema, o.Name)
	if t != nil {
		e.txn.catalog.Rely(t, against)
	}
	return err
}

// duplicate returns a key that several rows have, or nil. If added is not nil, only its keys are looked at.
func (e *enforcer) duplicate(t *catalog.Object, k catalog.Constraint, added *kept) ([]string, error) {
	if err := e.rely(t, catalog.Inserts); err != nil {
		return nil, err
	}
	key := k.KeyExpressions()
	keysOf := func(table string) string {
		where := ""
		if k.Condition != "" {
			where = " WHERE " + k.Condition
		}
		return fmt.Sprintf("(SELECT %s FROM %s AS %s%s)", listed(key, "%s AS k%d", ", "), table, ident.Quote(t.Name), where)
	}
	equal, where := "=", listed(key, "k%[2]d IS NOT NULL", " AND ")
	if k.NullsNotDistinct {
		equal, where = "IS NOT DISTINCT FROM", "true"
	}
	if added != nil {
		where = fmt.Sprintf("EXISTS (SELECT FROM %s n WHERE %s)", keysOf(changedRows), listed(key, "n.k%[2]d "+equal+" t.k%[2]d", " AND "))
	}
	return e.find(added, "SELECT %s FROM %s t WHERE %s GROUP BY %[1]s HAVING count(*) > 1", listed(key, "k%[2]d", ", "), keysOf(sqlName(t)), where)
}
