package session

import (
	"context"
	"fmt"
	"strings"

	"github.com/ursusd/ursusd/catalog/temp"
	"github.com/ursusd/ursusd/internal/codec"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/vector"
	"github.com/ursusd/ursusd/planner"
	"github.com/ursusd/ursusd/planner/plan"
	"github.com/ursusd/ursusd/sqlfront"
	"github.com/ursusd/ursusd/sqlfront/ast"
)

// segmentRows is the size of the pieces that a large insert is kept in, so that threads can share a scan.
const segmentRows = 1 << 17

func (s *Session) insert(ctx context.Context, n *ast.Insert, args arguments) (string, error) {
	var name string
	var count int
	err := s.withJob(ctx, args, func(j *job) error {
		table, q, err := planner.PlanInsert(j.ctx, n, j.planning())
		switch {
		case err != nil:
			return err
		case table.Schema != temp.SchemaName:
			return notTemporary("INSERT")
		case table.Source == nil:
			return pgerr.Unsupported("INSERT into a view")
		}
		name = table.Name
		count, err = s.fill(j, name, q)
		return err
	})
	if err != nil {
		return "", err
	}
	for _, index := range s.temp.Needing(name) {
		if index.UniqueKey == nil {
			continue
		}
		if key, err := s.duplicateKey(ctx, index); err != nil {
			return "", err
		} else if key != "" {
			return "", pgerr.New(pgerr.UniqueViolation, `duplicate key value violates unique constraint "%s"`, index.Name).
				WithDetail("Key %s already exists.", key)
		}
	}
	return fmt.Sprint("INSERT 0 ", count), nil
}

// fill adds a query's rows to a temporary table and counts them. The query goes on seeing the table as it was.
func (s *Session) fill(j *job, name string, q *plan.Query) (count int, err error) {
	r, err := j.run(q)
	if err != nil {
		return 0, err
	}
	table, held := *s.temp.Get(name), s.tempMemory.Pool.Used()
	rows := vector.NewBatch(len(table.Fields))
	flush := func() {
		if rows.Rows > 0 {
			held += rows.Size()
			table, rows = table.WithRows(rows), vector.NewBatch(len(table.Fields))
		}
	}
	err = r.each(j.ctx, func(batch *vector.Batch) error {
		if err := checkNotNull(&table, batch); err != nil {
			return err
		}
		if rows.Rows >= segmentRows {
			flush()
		}
		count += batch.Rows
		rows.Append(batch)
		return s.tempMemory.Resize(held + rows.Size())
	})
	if err == nil {
		flush()
		s.temp = s.temp.With(table)
	}
	return count, err
}

func checkNotNull(table *temp.Relation, batch *vector.Batch) error {
	for i, field := range table.Fields {
		column := batch.Columns[i]
		for row := 0; field.NotNull && column.Nulls != nil && row < batch.Rows; row++ {
			if column.IsNull(row) {
				return pgerr.New(pgerr.NotNullViolation,
					`null value in column "%s" of relation "%s" violates not-null constraint`, field.Name, table.Name)
			}
		}
	}
	return nil
}

// duplicateKey returns a key that two rows of a unique index's table share, as "(a, b)=(1, 2)", or "".
// It asks the engine, so equality is exactly that of queries.
func (s *Session) duplicateKey(ctx context.Context, index *temp.Relation) (key string, err error) {
	columns := make([]string, len(index.UniqueKey))
	for i, column := range index.UniqueKey {
		columns[i] = quote(column)
	}
	statements, err := sqlfront.Parse(fmt.Sprintf(
		"select %[1]s from pg_temp.%[2]s where %[3]s is not null group by %[1]s having count(*) > 1 limit 1",
		strings.Join(columns, ", "), quote(index.Needs[0]), strings.Join(columns, " is not null and ")))
	if err != nil {
		return "", err
	}
	err = s.withJob(ctx, arguments{}, func(j *job) error {
		q, err := j.plan(statements[0].(*ast.Query))
		if err != nil {
			return pgerr.New(pgerr.From(err).Code, "%v", err) // without its position in our text
		}
		row, err := j.firstRow(q)
		for i, value := range row {
			columns[i] = codec.Format(q.Output[i].Type, value, j.env)
		}
		if row != nil {
			key = fmt.Sprintf("(%s)=(%s)", strings.Join(index.UniqueKey, ", "), strings.Join(columns, ", "))
		}
		return err
	})
	return key, err
}
