package iceberg

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	ice "github.com/apache/iceberg-go"

	"github.com/ursusd/ursusd/storage/lake"
)

// Name is a table's, as its catalog spells it. The levels of a namespace are joined by dots.
type Name struct{ Namespace, Table string }

func (n Name) String() string { return n.Namespace + "." + n.Table }

// Request is a commit to one table. Its parts are those of the REST protocol.
type Request struct {
	Name         Name
	Requirements []Requirement
	Updates      []Update
}

// Requirement is something that must hold for a commit to be made.
type Requirement map[string]any

// Update is one change to a table's metadata.
type Update struct {
	Action       string             `json:"action"`
	UUID         string             `json:"uuid,omitempty"`
	Version      int                `json:"format-version,omitempty"`
	Location     string             `json:"location,omitempty"`
	Schema       *ice.Schema        `json:"schema,omitempty"`
	LastColumnID int                `json:"last-column-id,omitempty"`
	SchemaID     *int               `json:"schema-id,omitempty"`
	Spec         *ice.PartitionSpec `json:"spec,omitempty"`
	SpecID       *int               `json:"spec-id,omitempty"`
	SortOrder    json.RawMessage    `json:"sort-order,omitempty"`
	SortOrderID  *int               `json:"sort-order-id,omitempty"`
	Properties   map[string]string  `json:"updates,omitempty"`
	Removals     []string           `json:"removals,omitempty"`
	Snapshot     *snapshot          `json:"snapshot,omitempty"`
	SnapshotIDs  []int64            `json:"snapshot-ids,omitempty"`
	RefName      string             `json:"ref-name,omitempty"`
	RefType      string             `json:"type,omitempty"`
	SnapshotID   int64              `json:"snapshot-id,omitempty"`
	retention
}

const deleteAfterCommit = "write.metadata.delete-after-commit.enabled"

// lastAdded stands for the ID of the schema, spec or order that the same request has added.
const lastAdded = -1

var (
	unsorted       = json.RawMessage(`{"order-id":0,"fields":[]}`)
	mustNotExist   = Requirement{"type": "assert-create"}
	becomeUnsorted = []Update{{Action: "add-sort-order", SortOrder: unsorted}, {Action: "set-default-sort-order", SortOrderID: new(lastAdded)}}
)

// unchanged requires that nothing which a commit builds on has changed since m.
func unchanged(m *Metadata) []Requirement {
	all := []Requirement{
		{"type": "assert-ref-snapshot-id", "ref": mainBranch, "snapshot-id": m.SnapshotID},
		{"type": "assert-current-schema-id", "current-schema-id": m.SchemaID},
		{"type": "assert-last-assigned-field-id", "last-assigned-field-id": m.LastColumnID},
		{"type": "assert-default-spec-id", "default-spec-id": m.SpecID},
	}
	if m.UUID != "" {
		all = append(all, Requirement{"type": "assert-table-uuid", "uuid": m.UUID})
	}
	return all
}

// Creates reports whether the request makes a new table.
func (r *Request) Creates() bool { return r.Requirements[0]["type"] == mustNotExist["type"] }

// Applied is a metadata file yet to be written.
type Applied struct {
	Text   []byte
	Folder string
	// Outdated lists the earlier metadata files that are to be deleted once it is committed.
	Outdated []string
}

// Apply returns the metadata file that follows one, which is at a location, or nil. It fails with lake.ErrOvertaken if a requirement is not met.
func (r *Request) Apply(m *Metadata, location string) (*Applied, error) {
	if r.Creates() != (m == nil) || m != nil && string(encode(r.Requirements)) != string(encode(unchanged(m))) {
		return nil, lake.ErrOvertaken
	}
	var outdated []string
	d := &draft{fields: map[string]json.RawMessage{}, now: time.Now().UnixMilli()}
	if m == nil {
		d.LastPartitionID = ice.PartitionDataIDStart - 1
		d.set("last-sequence-number", 0)
	} else if d.Metadata = *m; json.Unmarshal(m.text, &d.fields) == nil { // it has been parsed before
		d.now, d.Earlier = max(d.now, m.Updated), append(slices.Clip(m.Earlier), earlierFile{location, m.Updated})
		excess := max(len(d.Earlier)-max(m.Properties.GetInt("write.metadata.previous-versions-max", 100), 1), 0)
		d.set("metadata-log", d.Earlier[excess:])
		for i := 0; i < excess && m.Properties.GetBool(deleteAfterCommit, false) && m.owns(d.Earlier[i].File); i++ {
			outdated = append(outdated, d.Earlier[i].File)
		}
	}
	d.Properties, d.Refs = cloned(d.Properties), cloned(d.Refs)
	for _, u := range r.Updates {
		d.apply(u)
	}
	return &Applied{Text: d.finish(), Folder: d.parentFolder("metadata"), Outdated: outdated}, nil
}

func cloned[M ~map[string]V, V any](m M) M {
	clone := M{}
	maps.Copy(clone, m)
	return clone
}

// encode is for values that have no way to fail.
func encode(value any) json.RawMessage {
	text, _ := json.Marshal(value)
	return text
}

// draft is a metadata file being changed. It keeps, as they are, the fields that we do not know.
type draft struct {
	Metadata
	fields map[string]json.RawMessage
	now    int64
}

func (d *draft) set(name string, value any) { d.fields[name] = encode(value) }

func (d *draft) list(name string) (items []json.RawMessage) {
	_ = json.Unmarshal(d.fields[name], &items) // one that is absent is empty
	return items
}

func (d *draft) add(name string, item any) { d.set(name, append(d.list(name), encode(item))) }

func (d *draft) apply(u Update) {
	switch u.Action {
	case "assign-uuid":
		d.set("table-uuid", u.UUID)
	case "upgrade-format-version":
		d.Version = u.Version
	case "set-location":
		d.Location = u.Location
		d.set("location", u.Location)
	case "add-schema":
		d.Schemas, d.LastColumnID = append(slices.Clip(d.Schemas), u.Schema), max(d.LastColumnID, u.LastColumnID)
	case "set-current-schema":
		if d.SchemaID = *u.SchemaID; d.SchemaID == lastAdded {
			d.SchemaID = d.Schemas[len(d.Schemas)-1].ID
		}
	case "add-spec":
		d.Specs, d.LastPartitionID = append(slices.Clip(d.Specs), *u.Spec), max(d.LastPartitionID, u.Spec.LastAssignedFieldID())
	case "set-default-spec":
		if d.SpecID = *u.SpecID; d.SpecID == lastAdded {
			d.SpecID = d.Specs[len(d.Specs)-1].ID()
		}
	case "add-sort-order": // which is always the one that does not sort
		if !slices.ContainsFunc(d.list("sort-orders"), func(order json.RawMessage) bool { return numberIn(order, "order-id") == 0 }) {
			d.add("sort-orders", u.SortOrder)
		}
		d.set("default-sort-order-id", 0)
	case "set-properties":
		maps.Copy(d.Properties, u.Properties)
	case "remove-properties":
		maps.DeleteFunc(d.Properties, func(key, _ string) bool { return slices.Contains(u.Removals, key) })
	case "add-snapshot":
		if d.add("snapshots", u.Snapshot); d.Version > 1 {
			d.LastSequence = max(d.LastSequence, u.Snapshot.Sequence)
			d.set("last-sequence-number", d.LastSequence)
		}
		if d.now = max(d.now, u.Snapshot.Time); u.Snapshot.AddedRows != nil {
			d.set("next-row-id", *u.Snapshot.FirstRowID+*u.Snapshot.AddedRows)
		}
	case "set-snapshot-ref":
		d.Refs[u.RefName] = ref{u.SnapshotID, u.RefType, u.retention}
		d.set("current-snapshot-id", u.SnapshotID)
		d.add("snapshot-log", map[string]int64{"snapshot-id": u.SnapshotID, "timestamp-ms": d.now})
	case "remove-snapshots":
		for _, name := range []string{"snapshots", "snapshot-log", "statistics", "partition-statistics"} {
			if items := d.list(name); items != nil {
				d.set(name, slices.DeleteFunc(items, func(item json.RawMessage) bool { return slices.Contains(u.SnapshotIDs, numberIn(item, "snapshot-id")) }))
			}
		}
	}
}

func numberIn(object json.RawMessage, name string) (number int64) {
	var fields map[string]json.RawMessage
	if json.Unmarshal(object, &fields) != nil || json.Unmarshal(fields[name], &number) != nil {
		return -1
	}
	return number
}

func (d *draft) finish() []byte {
	for name, value := range map[string]any{
		"format-version": d.Version, "last-updated-ms": d.now, "properties": d.Properties, "refs": d.Refs,
		"schemas": d.Schemas, "current-schema-id": d.SchemaID, "last-column-id": d.LastColumnID,
		"partition-specs": d.Specs, "default-spec-id": d.SpecID, "last-partition-id": d.LastPartitionID,
	} {
		d.set(name, value)
	}
	if d.Version == 1 {
		d.set("schema", d.schema(d.SchemaID))
		d.set("partition-spec", append([]ice.PartitionField{}, fieldsOf(d.spec(d.SpecID))...))
	}
	return encode(d.fields)
}

func fieldsOf(spec *ice.PartitionSpec) (fields []ice.PartitionField) {
	for _, f := range spec.Fields() {
		fields = append(fields, f)
	}
	return fields
}
