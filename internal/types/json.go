package types

import (
	"encoding/json"
	"fmt"
)

// storedType is how a type is kept on disk: by its pg_type name, and its modifier as PostgreSQL encodes it.
type storedType struct {
	Name string `json:"name"`
	Mod  int32  `json:"mod"`
}

// MarshalJSON implements json.Marshaler. The fields of a record are not kept.
func (t Type) MarshalJSON() ([]byte, error) {
	if t.OID == 0 {
		return []byte("null"), nil
	}
	return json.Marshal(storedType{t.Info().Name, t.Mod})
}

// UnmarshalJSON implements json.Unmarshaler.
func (t *Type) UnmarshalJSON(data []byte) error {
	var stored *storedType
	if err := json.Unmarshal(data, &stored); err != nil || stored == nil {
		return err
	}
	named, ok := ByName(stored.Name)
	if !ok {
		return fmt.Errorf("unknown type %q", stored.Name)
	}
	*t = named.WithMod(stored.Mod)
	return nil
}
