package delta

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/types"
)

// harmless lists the writer features that ask nothing more of us than CheckWritable sees to.
var harmless = []string{
	"appendOnly", "invariants", "checkConstraints", "changeDataFeed", "generatedColumns", "identityColumns", "columnMapping",
	"timestampNtz", "deletionVectors", "vacuumProtocolCheck", "v2Checkpoint", "domainMetadata", "typeWidening", "typeWidening-preview",
}

const featureWriterVersion = 7

// CheckWritable refuses a change that the table's protocol asks more of than we do.
func (v *Version) CheckWritable(deletes bool) error {
	refuse := func(feature string) error { return pgerr.Unsupported("writing to a Delta table that uses %s", feature) }
	if v.protocol.WriterVersion > featureWriterVersion {
		return refuse("a newer protocol")
	}
	for _, feature := range v.protocol.WriterFeatures {
		if !slices.Contains(harmless, feature) {
			return refuse(feature)
		}
	}
	for mark, feature := range map[string]string{
		`"delta.invariants"`: "invariants", `"delta.generationExpression"`: "generatedColumns", `"delta.identity.`: "identityColumns",
		`"elementType"`: "lists", `"keyType"`: "maps",
	} {
		if strings.Contains(v.Schema.text, mark) {
			return refuse(feature)
		}
	}
	if strings.Count(v.Schema.text, `"fields":`) > 1 {
		return refuse("structs")
	}
	for key, value := range v.metadata.Configuration {
		switch on := strings.EqualFold(value, "true"); {
		case strings.HasPrefix(key, "delta.constraints."):
			return refuse("checkConstraints")
		case key == "delta.columnMapping.mode" && value != "none":
			return refuse("columnMapping")
		case key == "delta.enableChangeDataFeed" && on && deletes:
			return refuse("changeDataFeed")
		case key == "delta.appendOnly" && on && deletes:
			return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "the Delta table is append-only")
		}
	}
	if strings.Contains(strings.ReplaceAll(v.Schema.text, " ", ""), `"type":"byte"`) {
		return refuse("one-byte integers")
	}
	return nil
}

// Commit is the next version of a table, ready to be published by creating its file.
type Commit struct {
	Dir     string `json:"dir"`
	Version int64  `json:"version"`
	Actions string `json:"actions"`
	// Appends says that it only adds files, and so is as good at any later version.
	Appends bool `json:"appends,omitempty"`
}

// Compaction is the operation that moves rows between files and changes none.
const Compaction = "OPTIMIZE"

// Prepare returns the commit that leaves the table in dir, now at base or nil, with just this schema
// and these files. It returns nil if that changes nothing. transaction makes its bytes unique.
func Prepare(dir string, base *Version, schema *Schema, files []*File, operation, transaction string) (*Commit, error) {
	now, changesRows := time.Now().UnixMilli(), operation != Compaction
	if base == nil {
		base = &Version{
			Number: -1, Schema: &Schema{}, protocol: &protocol{ReaderVersion: 1, WriterVersion: 2},
			metadata: &metadata{ID: uuid.NewString(), Created: now},
		}
	}
	actions := []action{{Info: &commitInfo{Timestamp: now, Operation: operation, Engine: "ursusd", Transaction: transaction}}}
	if !schema.Same(base.Schema) {
		m := base.metadata.complete()
		m.Schema, m.PartitionColumns = schema.text, append([]string{}, schema.PartitionBy...)
		if needed := base.protocol.allowing(schema); needed != base.protocol || base.Number < 0 {
			actions = append(actions, action{Protocol: needed})
		}
		actions = append(actions, action{Metadata: m})
	}
	before, after := KeysOf(base.Files), KeysOf(files)
	for _, f := range base.Files {
		if !after[f.Key] {
			actions = append(actions, action{Remove: &removal{Path: f.Path, Deleted: now, DataChange: changesRows, DeletionVector: f.DeletionVector}})
		}
	}
	appends := len(actions) == 1
	for _, f := range files {
		if !before[f.Key] {
			actions = append(actions, action{Add: f.complete(changesRows)})
		}
	}
	if len(actions) == 1 {
		return nil, nil
	}
	var lines bytes.Buffer
	for _, a := range actions {
		if err := json.NewEncoder(&lines).Encode(a); err != nil {
			return nil, err
		}
	}
	return &Commit{Dir: dir, Version: base.Number + 1, Actions: lines.String(), Appends: appends}, nil
}

// KeysOf returns the set of the files' keys.
func KeysOf(files []*File) map[string]bool {
	keys := make(map[string]bool, len(files))
	for _, f := range files {
		keys[f.Key] = true
	}
	return keys
}

// complete returns a copy in which nothing that the protocol requires is null.
func (m *metadata) complete() *metadata {
	c := *m
	c.Format, c.Configuration = fileFormat{"parquet", map[string]string{}}, map[string]string{}
	maps.Copy(c.Configuration, m.Configuration)
	return &c
}

func (a *fileAction) complete(dataChange bool) *fileAction {
	c := *a
	if c.DataChange = dataChange; c.PartitionValues == nil {
		c.PartitionValues = map[string]*string{}
	}
	return &c
}

// legacyFeatures gives the writer version from which each feature is implied.
var legacyFeatures = map[string]int32{
	"appendOnly": 2, "invariants": 2, "checkConstraints": 3, "changeDataFeed": 4, "generatedColumns": 4, "columnMapping": 5, "identityColumns": 6,
}

// allowing returns p, or the upgrade of it that a timestamp with no zone needs.
func (p *protocol) allowing(s *Schema) *protocol {
	const feature = "timestampNtz"
	if slices.Contains(p.ReaderFeatures, feature) || !slices.ContainsFunc(s.Fields, func(f types.Field) bool { return f.Type.Is(types.Timestamp) }) {
		return p
	}
	next := &protocol{
		ReaderVersion: maxReaderVersion, WriterVersion: featureWriterVersion,
		ReaderFeatures: append(slices.Clone(p.ReaderFeatures), feature), WriterFeatures: append(slices.Clone(p.WriterFeatures), feature),
	}
	for _, legacy := range slices.Sorted(maps.Keys(legacyFeatures)) {
		if p.WriterVersion < featureWriterVersion && p.WriterVersion >= legacyFeatures[legacy] {
			next.WriterFeatures = append(next.WriterFeatures, legacy)
			if legacy == "columnMapping" {
				next.ReaderFeatures = append(next.ReaderFeatures, legacy)
			}
		}
	}
	return next
}
