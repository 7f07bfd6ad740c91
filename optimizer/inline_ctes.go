package optimizer

import "github.com/ursusd/ursusd/planner/plan"

// inlineCTEs puts a CTE that is read once where it is read, and drops one that is never read.
//
// As in PostgreSQL, one that is MATERIALIZED, volatile or recursive stays.
func (o *optimizer) inlineCTEs(root plan.Node) plan.Node {
	return rewriteEach(root, func(with *plan.With) plan.Node {
		_, recursive := with.Def.(*plan.Recursive)
		switch readers := len(readersOf(with)); {
		case readers == 0:
			return with.Body
		case readers > 1 || with.Materialized || recursive || plan.Volatile(with.Def):
			return with
		}
		return rewriteEach(with.Body, func(scan *plan.CTEScan) plan.Node {
			if scan.ID != with.ID {
				return scan
			}
			return &plan.Project{Input: with.Def, Output: plan.Renaming(scan.Output, sourcesOf(scan, with.Def))}
		})
	})
}

func readersOf(with *plan.With) (readers []*plan.CTEScan) {
	plan.Walk(with.Body, func(n plan.Node) {
		if scan, ok := n.(*plan.CTEScan); ok && scan.ID == with.ID {
			readers = append(readers, scan)
		}
	})
	return readers
}

// sourcesOf returns the column of def behind each output of scan.
func sourcesOf(scan *plan.CTEScan, def plan.Node) []plan.Column {
	return pick(def.Columns(), scan.Positions)
}

func pick[T any](items []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = items[position]
	}
	return picked
}
