package delta

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/storage/parquet"
)

// portable returns the type that other engines see in a column that is declared as t.
func portable(t types.Type) types.Type {
	switch {
	case !parquet.CanWrite(t):
		return types.Text
	case t.Is(types.Numeric):
		return t
	}
	return t.Bare()
}

// isStoredAsText reports whether t's values must be printed to be stored, and parsed again.
func isStoredAsText(t types.Type) bool {
	return !parquet.CanWrite(t) && !slices.ContainsFunc([]types.Type{types.Varchar, types.Bpchar, types.Name, types.JSON}, t.Is)
}

func typeName(t types.Type) string {
	if precision, scale, _ := t.PrecisionScale(); t.Is(types.Numeric) {
		return fmt.Sprintf("decimal(%d,%d)", precision, scale)
	}
	for name, primitive := range primitives {
		if primitive.Is(t) && name != "byte" && name != "void" {
			return name
		}
	}
	return ""
}

// NewSchema returns the schema of a new table.
func NewSchema(fields []types.Field, partitionBy []string) (*Schema, error) {
	return (&Schema{PartitionBy: partitionBy, text: `{"type":"struct","fields":[]}`}).Evolve(fields)
}

// Evolve returns s with fields, which begin with its own but for whether those may be NULL.
func (s *Schema) Evolve(fields []types.Field) (*Schema, error) {
	var declared struct {
		Type   string           `json:"type"`
		Fields []map[string]any `json:"fields"`
	}
	decoder := json.NewDecoder(strings.NewReader(s.text))
	decoder.UseNumber()
	if err := decoder.Decode(&declared); err != nil {
		return nil, err
	}
	if len(fields) < len(s.Fields) || !slices.EqualFunc(s.Fields, fields[:len(s.Fields)], func(a, b types.Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) }) {
		return nil, pgerr.Internal("a Delta table's columns can be added to, but not changed in place")
	}
	for i, f := range fields {
		if i >= len(s.Fields) {
			notes := map[string]any{}
			if !portable(f.Type).Equal(f.Type) {
				note, _ := json.Marshal(f.Type)
				notes["ursusd.type"] = string(note) // some engines keep only strings
			}
			declared.Fields = append(declared.Fields, map[string]any{"name": f.Name, "type": typeName(portable(f.Type)), "metadata": notes})
		}
		declared.Fields[i]["nullable"] = !f.NotNull
	}
	if err := checkDeclaration(fields, s.PartitionBy); err != nil {
		return nil, err
	}
	if slices.EqualFunc(s.Fields, fields, func(a, b types.Field) bool { return a.NotNull == b.NotNull }) {
		return s, nil
	}
	text, err := json.Marshal(declared)
	if err != nil {
		return nil, err
	}
	return parseSchema(&metadata{Schema: string(text), PartitionColumns: s.PartitionBy})
}

func checkDeclaration(fields []types.Field, partitionBy []string) error {
	if len(fields) <= len(partitionBy) {
		return pgerr.Unsupported("a lasting table with no column outside its partition key")
	}
	names := map[string]types.Field{}
	for _, f := range fields {
		if other, taken := names[strings.ToLower(f.Name)]; taken {
			return pgerr.Unsupported("a lasting table with columns %q and %q", other.Name, f.Name).WithDetail("Delta ignores letter case.")
		}
		names[strings.ToLower(f.Name)] = f
	}
	for _, name := range partitionBy {
		switch f := names[strings.ToLower(name)]; {
		case f.Name != name:
			return pgerr.New(pgerr.UndefinedColumn, `column "%s" named in partition key does not exist`, name)
		case isStoredAsText(f.Type) && !f.Type.Is(types.UUID) || f.Type.Class() == types.ClassFloat || f.Type.Is(types.Bytea):
			return pgerr.Unsupported("partitioning by a column of type %s", f.Type)
		}
	}
	return nil
}

// Same reports whether files written for one of the schemas suit the other.
func (s *Schema) Same(other *Schema) bool {
	return s.text == other.text && slices.Equal(s.PartitionBy, other.PartitionBy)
}
