package lake

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/storage/parquet"
)

// Portable returns the type that other engines see in a column that is declared as t.
func Portable(t types.Type) types.Type {
	switch {
	case !parquet.CanWrite(t):
		return types.Text
	case t.Is(types.Numeric):
		return t
	}
	return t.Bare()
}

// IsStoredAsText reports whether t's values must be printed to be stored, and parsed again.
func IsStoredAsText(t types.Type) bool {
	return !parquet.CanWrite(t) && !slices.ContainsFunc([]types.Type{types.Varchar, types.Bpchar, types.Name, types.JSON}, t.Is)
}

// TypeNote is the key under which a format keeps a Note.
const TypeNote = "ursusd.type"

// Note returns text that Noted turns back into t.
func Note(t types.Type) string {
	note, _ := json.Marshal(t) // it has only numbers and strings
	return string(note)
}

// Noted returns the type that a note declares, if it is one.
func Noted(note string) (t types.Type, ok bool) {
	return t, json.Unmarshal([]byte(note), &t) == nil && t.OID != 0
}

// Extends reports whether fields begin with those of s, but for whether they may be NULL.
func (s *Shape) Extends(fields []types.Field) bool {
	return len(fields) >= len(s.Fields) && slices.EqualFunc(s.Fields, fields[:len(s.Fields)], func(a, b types.Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) })
}

// Check refuses what no format can keep, or what other engines could not read.
func (s *Shape) Check() error {
	if len(s.Fields) == 0 {
		return pgerr.Unsupported("a lasting table with no column")
	}
	names := map[string]types.Field{}
	for _, f := range s.Fields {
		if other, taken := names[strings.ToLower(f.Name)]; taken {
			return pgerr.Unsupported("a lasting table with columns %q and %q", other.Name, f.Name).WithDetail("Other engines ignore letter case.")
		}
		names[strings.ToLower(f.Name)] = f
	}
	for _, name := range s.PartitionBy {
		switch f := names[strings.ToLower(name)]; {
		case f.Name != name:
			return pgerr.New(pgerr.UndefinedColumn, `column "%s" named in partition key does not exist`, name)
		case IsStoredAsText(f.Type) && !f.Type.Is(types.UUID) || f.Type.Class() == types.ClassFloat || f.Type.Is(types.Bytea):
			return pgerr.Unsupported("partitioning by a column of type %s", f.Type)
		}
	}
	return nil
}

var ourName = regexp.MustCompile(`(^|/)ursusd-[0-9a-f-]{36}[0-9a-z-]*\.(parquet|avro)$`)

// IsOurs reports whether ursusd wrote a file for a table. Such a file means nothing unless a version names it.
func IsOurs(name string) bool { return ourName.MatchString(name) }
