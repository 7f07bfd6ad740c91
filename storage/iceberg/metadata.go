// Package iceberg reads and writes Apache Iceberg tables, format versions 1 to 3.
//
//	catalog --> <n>-<uuid>.metadata.json   schemas, partition specs, snapshots
//	              snap-<id>.avro           a snapshot's manifest list
//	                <manifest>.avro        data files, or delete files, with their statistics
//
// iceberg-go supplies schemas, transforms, manifests and deletion vectors. Its table
// package is not used: importing it adds 70 ms to every start of the program, and rows
// come from our own scan anyway. So the metadata file, and the updates to it, are here.
//
// A change rewrites the files that lose rows, and never writes a delete file.
package iceberg

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	ice "github.com/apache/iceberg-go"
	"github.com/zeebo/xxh3"

	"github.com/ursusd/ursusd/internal/pgerr"
)

// Format is the name by which SQL and config files ask for an Iceberg table.
const Format = "iceberg"

const (
	mainBranch       = "main"
	maxFormatVersion = 3
	maxMetadata      = 1 << 30
)

// Metadata is the part of a metadata file that we read. It is immutable.
type Metadata struct {
	Version         int                 `json:"format-version"`
	UUID            string              `json:"table-uuid"`
	Location        string              `json:"location"`
	LastSequence    int64               `json:"last-sequence-number"`
	Updated         int64               `json:"last-updated-ms"`
	LastColumnID    int                 `json:"last-column-id"`
	LastPartitionID int                 `json:"last-partition-id"`
	NextRowID       int64               `json:"next-row-id"`
	Schemas         []*ice.Schema       `json:"schemas"`
	SchemaID        int                 `json:"current-schema-id"`
	Specs           []ice.PartitionSpec `json:"partition-specs"`
	SpecID          int                 `json:"default-spec-id"`
	SortOrderID     int                 `json:"default-sort-order-id"`
	Properties      ice.Properties      `json:"properties"`
	SnapshotID      *int64              `json:"current-snapshot-id"`
	Snapshots       []*snapshot         `json:"snapshots"`
	Refs            map[string]ref      `json:"refs"`
	Earlier         []earlierFile       `json:"metadata-log"`

	// Version 1 may have only these.
	OnlySchema *ice.Schema     `json:"schema"`
	OnlySpec   json.RawMessage `json:"partition-spec"`

	text []byte
}

type snapshot struct {
	ID           int64             `json:"snapshot-id"`
	Parent       *int64            `json:"parent-snapshot-id,omitempty"`
	Sequence     int64             `json:"sequence-number,omitempty"`
	Time         int64             `json:"timestamp-ms"`
	ManifestList string            `json:"manifest-list"`
	Manifests    []string          `json:"manifests,omitempty"` // in version 1, instead of a list
	Summary      map[string]string `json:"summary"`
	SchemaID     *int              `json:"schema-id,omitempty"`
	FirstRowID   *int64            `json:"first-row-id,omitempty"`
	AddedRows    *int64            `json:"added-rows,omitempty"`
}

type ref struct {
	Snapshot int64  `json:"snapshot-id"`
	Type     string `json:"type"`
	retention
}

type retention struct {
	MinSnapshots   *int   `json:"min-snapshots-to-keep,omitempty"`
	MaxSnapshotAge *int64 `json:"max-snapshot-age-ms,omitempty"`
	MaxAge         *int64 `json:"max-ref-age-ms,omitempty"`
}

type earlierFile struct {
	File string `json:"metadata-file"`
	Time int64  `json:"timestamp-ms"`
}

func corrupt(format string, args ...any) error {
	return pgerr.New(pgerr.DataCorrupted, "damaged Iceberg table: %s", fmt.Sprintf(format, args...))
}

// describeFailure gives a SQLSTATE to an error that has none, or to a decoder's panic on bad bytes.
func describeFailure(err *error, what string) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
	if *err != nil && pgerr.From(*err).Code == pgerr.InternalError {
		*err = corrupt("cannot read %s: %v", what, *err)
	}
}

// ParseMetadata reads a metadata file, which may be gzipped.
func ParseMetadata(text []byte) (_ *Metadata, err error) {
	defer describeFailure(&err, "its metadata")
	if unzipped, notZipped := gzip.NewReader(bytes.NewReader(text)); notZipped == nil {
		if text, err = io.ReadAll(io.LimitReader(unzipped, maxMetadata)); err != nil {
			return nil, err
		}
	}
	m := &Metadata{text: text}
	if err = json.Unmarshal(text, m); m.Version > maxFormatVersion {
		return nil, pgerr.Unsupported("Iceberg format version %d", m.Version)
	} else if err != nil {
		return nil, err
	} else if err := m.restoreDefaults(); err != nil {
		return nil, err
	}
	if m.Schemas == nil && m.OnlySchema != nil {
		m.Schemas, m.SchemaID = []*ice.Schema{m.OnlySchema}, m.OnlySchema.ID
	}
	if m.Specs == nil && m.OnlySpec != nil {
		m.Specs = make([]ice.PartitionSpec, 1)
		if err := json.Unmarshal(fmt.Appendf(nil, `{"spec-id":%d,"fields":%s}`, m.SpecID, m.OnlySpec), &m.Specs[0]); err != nil {
			return nil, err
		}
	}
	for _, spec := range m.Specs {
		m.LastPartitionID = max(m.LastPartitionID, spec.LastAssignedFieldID())
	}
	if main, ok := m.Refs[mainBranch]; ok {
		m.SnapshotID = &main.Snapshot
	} else if m.SnapshotID != nil && *m.SnapshotID == -1 {
		m.SnapshotID = nil
	}
	if m.Version < 1 || slices.Contains(m.Snapshots, nil) || m.schema(m.SchemaID) == nil || m.spec(m.SpecID) == nil ||
		m.SnapshotID != nil && m.snapshot(*m.SnapshotID) == nil {
		return nil, corrupt("its metadata lacks the current schema, partition spec or snapshot")
	}
	return m, nil
}

func (m *Metadata) schema(id int) *ice.Schema {
	if i := slices.IndexFunc(m.Schemas, func(s *ice.Schema) bool { return s.ID == id }); i >= 0 {
		return m.Schemas[i]
	}
	return nil
}

func (m *Metadata) spec(id int) *ice.PartitionSpec {
	if i := slices.IndexFunc(m.Specs, func(s ice.PartitionSpec) bool { return s.ID() == id }); i >= 0 {
		return &m.Specs[i]
	}
	return nil
}

func (m *Metadata) snapshot(id int64) *snapshot {
	for _, s := range slices.Backward(m.Snapshots) {
		if s.ID == id {
			return s
		}
	}
	return nil
}

func (m *Metadata) current() *snapshot {
	if m.SnapshotID == nil {
		return nil
	}
	return m.snapshot(*m.SnapshotID)
}

// ancestry returns a snapshot, which may be nil, and those before it that have not expired, newest first.
func (m *Metadata) ancestry(s *snapshot) (line []*snapshot) {
	byID := map[int64]*snapshot{}
	for _, each := range m.Snapshots {
		byID[each.ID] = each
	}
	for s != nil {
		delete(byID, s.ID) // so that a loop ends
		if line = append(line, s); s.Parent == nil {
			break
		}
		s = byID[*s.Parent]
	}
	return line
}

// schemaWith returns the newest schema that has all these fields, or nil.
func (m *Metadata) schemaWith(ids []int) *ice.Schema {
	for _, s := range slices.Backward(slices.Concat(m.Schemas, []*ice.Schema{m.schema(m.SchemaID)})) {
		if !slices.ContainsFunc(ids, func(id int) bool { _, has := s.FindFieldByID(id); return !has }) {
			return s
		}
	}
	return nil
}

// parentFolder returns the table's folder for "data" or for "metadata".
func (m *Metadata) parentFolder(kind string) string {
	return strings.TrimSuffix(cmp.Or(m.Properties["write."+kind+".path"], strings.TrimSuffix(m.Location, "/")+"/"+kind), "/")
}

// folder returns where in that our files go. After a rename two tables may share a location, but never this.
func (m *Metadata) folder(kind string) string {
	return fmt.Sprintf("%s/%08x", m.parentFolder(kind), uint32(xxh3.HashString(m.UUID)))
}

// owns reports whether a file is the table's to delete. One that was added from elsewhere is not.
func (m *Metadata) owns(uri string) bool {
	within := func(folder string) bool { return strings.HasPrefix(uri, strings.TrimSuffix(folder, "/")+"/") }
	return m.Properties.GetBool("gc.enabled", true) && !strings.Contains(uri, "/../") &&
		(within(m.Location) || within(m.folder("data")) || within(m.folder("metadata")))
}
