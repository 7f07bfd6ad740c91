package session

import (
	"context"
	"fmt"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/vector"
	"github.com/ursusd/ursusd/planner"
	"github.com/ursusd/ursusd/planner/plan"
	"github.com/ursusd/ursusd/sqlfront/ast"
)

func (s *Session) insert(ctx context.Context, n *ast.Insert, args arguments) (string, error) {
	var count int64
	err := s.withJob(ctx, args, func(j *job) error {
		table, q, err := planner.PlanInsert(j.ctx, n, j.planning())
		if err != nil {
			return err
		} else if table.Source == nil {
			return pgerr.Unsupported("INSERT into a view")
		}
		count, err = s.fill(j, table, q)
		return err
	})
	return fmt.Sprint("INSERT 0 ", count), err
}

// fill adds a query's rows to a table and counts them. The query goes on seeing the table as it was.
func (s *Session) fill(j *job, t *catalog.Table, q *plan.Query) (rows int64, err error) {
	edit, err := s.txn.catalog.Edit(j.ctx, t)
	if err != nil {
		return 0, err
	}
	defer edit.Close()
	r, err := j.run(q)
	if err != nil {
		return 0, err
	}
	err = r.each(j.ctx, func(batch *vector.Batch) error {
		rows += int64(batch.Rows)
		return edit.Insert(batch)
	})
	if err != nil {
		return 0, err
	}
	return rows, edit.Finish()
}

// validate checks a table's rows against a new constraint.
func (s *Session) validate(_ context.Context, t *catalog.Table, _ catalog.Constraint) error {
	if t.Source.Rows() > 0 {
		return pgerr.Unsupported("adding a constraint to a table that has rows")
	}
	return nil
}
