package session

import (
	"fmt"
	"slices"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/planner"
	"github.com/ursusd/ursusd/sqlfront/ast"
)

func quotedNames(names []string) []string { return catalog.Constraint{Columns: names}.KeyExpressions() }

// checkParents looks for a row whose foreign key matches no parent. If added is not nil, only its keys are looked at.
func (e *enforcer) checkParents(child *catalog.Object, k catalog.Constraint, added *kept) error {
	parent, key := k.Parent.Find(e.job.catalog), k.KeyExpressions()
	if err := e.rely(parent, catalog.Deletes); err != nil {
		return err
	}
	bound := " AND "
	if k.MatchFull {
		bound = " OR "
	}
	orphans := func(rows *kept, table string) ([]string, error) {
		return e.find(rows, "SELECT * FROM (SELECT %s FROM %s) c WHERE (%s) AND NOT EXISTS (SELECT FROM %s p WHERE %s)",
			listed(key, "%s AS k%d", ", "), table, listed(key, "k%[2]d IS NOT NULL", bound),
			sqlName(parent), listed(quotedNames(k.ParentColumns), "p.%s = c.k%d", " AND "))
	}
	if added != nil {
		// An action may since have changed these rows again, so only the table can confirm an orphan.
		if orphan, err := orphans(added, changedRows); orphan == nil {
			return err
		}
	}
	orphan, err := orphans(nil, sqlName(child))
	if orphan == nil {
		return err
	}
	report := violated(child, k, pgerr.ForeignKeyViolation, `insert or update on table "%s" violates foreign key constraint "%s"`, child.Name, k.Name)
	if k.MatchFull && slices.Contains(orphan, "null") {
		return report.WithDetail("MATCH FULL does not allow mixing of null and nonnull key values.")
	}
	return report.WithDetail(`Key %sis not present in table "%s".`, e.shownKey(child, k.Columns, orphan), parent.Name)
}

// queueReferrer arranges for what a foreign key asks when parent rows are deleted or lose their keys.
func (e *enforcer) queueReferrer(parent *catalog.Object, r planner.Referrer, lost *kept) {
	if lost.deletes {
		e.queueAction(parent, r, lost, r.Key.OnDelete, true)
	}
	if lost.updates {
		e.queueAction(parent, r, lost, r.Key.OnUpdate, false)
	}
}

func (e *enforcer) queueAction(parent *catalog.Object, r planner.Referrer, lost *kept, action catalog.Action, deleted bool) {
	key, child := r.Key.KeyExpressions(), sqlName(r.Child)
	match := fmt.Sprintf("g.deleted = %t AND %s", deleted, listed(key, "c.%s = g.old%d", " AND "))
	set := map[catalog.Action]string{catalog.Cascade: "%s = g.new%d", catalog.SetNull: "%[1]s = NULL", catalog.SetDefault: "%[1]s = DEFAULT"}[action]
	if set != "" {
		sql := fmt.Sprintf("UPDATE %s c SET %s FROM %s g WHERE %s", child, listed(key, set, ", "), changedRows, match)
		if deleted && action == catalog.Cascade {
			sql = fmt.Sprintf("DELETE FROM %s c USING %s g WHERE %s", child, changedRows, match)
		}
		e.actions = append(e.actions, func() error {
			defer e.become(e.job.actor.AccessTo(r.Child).Owner)()
			return e.run(lost, sql, e.act)
		})
	}
	e.checks = append(e.checks, func() error {
		if err := e.rely(r.Child, catalog.Inserts); err != nil || action == catalog.Cascade || action == catalog.SetNull {
			return err
		}
		unreplaced := ""
		if action != catalog.Restrict {
			unreplaced = fmt.Sprintf(" AND NOT EXISTS (SELECT FROM %s p WHERE %s)",
				sqlName(parent), listed(quotedNames(r.Key.ParentColumns), "p.%s = g.old%d", " AND "))
		}
		needed, err := e.find(lost, "SELECT %s FROM %s g WHERE EXISTS (SELECT FROM %s c WHERE %s)%s",
			listed(key, "g.old%[2]d", ", "), changedRows, child, match, unreplaced)
		if needed == nil {
			return err
		}
		return violated(r.Child, r.Key, pgerr.ForeignKeyViolation,
			`update or delete on table "%s" violates foreign key constraint "%s" on table "%s"`, parent.Name, r.Key.Name, r.Child.Name).
			WithDetail(`Key %sis still referenced from table "%s".`, e.shownKey(parent, r.Key.ParentColumns, needed), r.Child.Name)
	})
}

func (e *enforcer) act(j *job, statement ast.Statement) error {
	change, err := planner.PlanChange(j.ctx, statement.(*ast.Modify), j.planning())
	if err == nil {
		_, err = e.apply(j, change, func(w *writer) error { return j.each(change.Query, w.take) })
	}
	return err
}
