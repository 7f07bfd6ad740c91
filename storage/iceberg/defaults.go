package iceberg

import (
	"bytes"
	"encoding/json"
	"fmt"

	ice "github.com/apache/iceberg-go"
)

// restoreDefaults undoes iceberg-go's reading of every default number as a float, which rounds a large long.
func (m *Metadata) restoreDefaults() error {
	if !bytes.Contains(m.text, []byte(`-default"`)) {
		return nil
	}
	var exact struct{ Schemas []any }
	decoder := json.NewDecoder(bytes.NewReader(m.text))
	decoder.UseNumber()
	if err := decoder.Decode(&exact); err != nil {
		return err
	}
	for i, declared := range exact.Schemas {
		byID, s := map[string]map[string]any{}, m.Schemas[i]
		collectFields(declared, byID)
		m.Schemas[i] = ice.NewSchemaWithIdentifiers(s.ID, s.IdentifierFieldIDs, withDefaults(&ice.StructType{FieldList: s.Fields()}, byID).(*ice.StructType).FieldList...)
	}
	return nil
}

func collectFields(declared any, byID map[string]map[string]any) {
	t, _ := declared.(map[string]any)
	fields, _ := t["fields"].([]any)
	for _, each := range fields {
		field, _ := each.(map[string]any)
		byID[fmt.Sprint(field["id"])] = field
		collectFields(field["type"], byID)
	}
	for _, part := range []string{"element", "key", "value"} {
		if t[part] != nil {
			collectFields(t[part], byID)
		}
	}
}

// withDefaults changes a type in place.
func withDefaults(t ice.Type, byID map[string]map[string]any) ice.Type {
	switch t := t.(type) {
	case *ice.StructType:
		for i, f := range t.FieldList {
			declared := byID[fmt.Sprint(f.ID)]
			t.FieldList[i].InitialDefault, t.FieldList[i].WriteDefault = declared["initial-default"], declared["write-default"]
			withDefaults(f.Type, byID)
		}
	case ice.NestedType:
		for _, f := range t.Fields() {
			withDefaults(f.Type, byID)
		}
	}
	return t
}
