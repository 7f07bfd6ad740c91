package json

import (
	"errors"

	"github.com/ursusd/ursusd/internal/builtin/def"
	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/jsonpath"
	"github.com/ursusd/ursusd/internal/nested"
	"github.com/ursusd/ursusd/internal/pgerr"
)

func init() {
	const args = "(target jsonb, path jsonpath, vars jsonb = {}, silent bool = false) "
	const docExists, docMatch = "Whether a JSON path finds anything.", "The result of a JSON path that is a predicate."
	def.Scalar("jsonb_path_exists"+args+"bool", docExists, querying(pathExists))
	def.Scalar("@?(jsonb, jsonpath) bool", docExists, querying(pathExists))
	def.Scalar("jsonb_path_match"+args+"bool", docMatch, querying(pathMatches))
	def.Scalar("@@(jsonb, jsonpath) bool", docMatch, querying(pathMatches))
	def.Scalar("jsonb_path_query_first"+args+"jsonb", "The first value that a JSON path finds.", querying(func(found outcome) (string, error) {
		if len(found.values) == 0 {
			return "", def.ErrNull
		}
		return string(found.values[0]), nil
	}))
	def.Scalar("jsonb_path_query_array"+args+"jsonb", "Every value that a JSON path finds, as an array.", querying(func(found outcome) (string, error) {
		array := []byte{'['}
		for _, v := range found.values {
			array = add(array, v)
		}
		return nested.View(append(array, ']')), nil
	}))
	def.BindSet("jsonb_path_query"+args+"jsonb", "Every value that a JSON path finds, as rows.", func(fn.Site) def.Expand {
		query := newQuery()
		return func(r *def.Row, columns []nested.Builder) error {
			found, err := query(r)
			for _, v := range found.values {
				columns[0].AddStr(string(v))
			}
			return err
		}
	})
}

// outcome is what a path found. A silent one may have failed instead.
type outcome struct {
	values         []value
	silent, failed bool
}

func newQuery() func(*def.Row) (outcome, error) {
	parse := def.Memo(jsonpath.Parse)
	return func(r *def.Row) (found outcome, err error) {
		path, err := parse(r.Str(1))
		if err != nil {
			return found, err
		}
		found.silent = r.IntOr(3, 1) != 0 // the operators always are
		found.values, err = path.Query(value(r.Str(0)), value(r.StrOr(2, "{}")))
		if found.failed = errors.As(err, new(jsonpath.Failure)); found.failed && found.silent {
			return found, nil
		}
		return found, err
	}
}

func querying[R def.Value](result func(outcome) (R, error)) def.Body {
	return def.Bind(func(fn.Site) def.Body {
		query := newQuery()
		return def.Rows(func(r *def.Row) (none R, err error) {
			found, err := query(r)
			if err != nil {
				return none, err
			}
			return result(found)
		})
	})
}

func pathExists(found outcome) (bool, error) {
	if found.failed {
		return false, def.ErrNull
	}
	return len(found.values) > 0, nil
}

func pathMatches(found outcome) (bool, error) {
	switch single := len(found.values) == 1; {
	case single && (found.values[0] == "true" || found.values[0] == "false"):
		return found.values[0] == "true", nil
	case found.silent || single && found.values[0] == "null":
		return false, def.ErrNull
	}
	return false, pgerr.New(pgerr.SingletonSQLJSONItemRequired, "single boolean result is expected")
}
