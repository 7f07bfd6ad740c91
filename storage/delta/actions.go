package delta

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/storage"
)

// action is a line of a commit or a row of a checkpoint. At most one field is set.
type action struct {
	Add      *fileAction `json:"add"      parquet:"add,optional"`
	Remove   *fileAction `json:"remove"   parquet:"-"`
	Metadata *metadata   `json:"metaData" parquet:"metaData,optional"`
	Protocol *protocol   `json:"protocol" parquet:"protocol,optional"`
	Sidecar  *sidecar    `json:"sidecar"  parquet:"sidecar,optional"`
}

type fileAction struct {
	Path            string            `json:"path"            parquet:"path,optional"`
	PartitionValues map[string]string `json:"partitionValues" parquet:"partitionValues,optional"`
	Size            int64             `json:"size"            parquet:"size,optional"`
	Stats           string            `json:"stats"           parquet:"stats,optional"`
	DeletionVector  *deletionVector   `json:"deletionVector"  parquet:"deletionVector,optional"`
}

// key identifies a logical file: the same data with other deletions is another.
func (a *fileAction) key() string {
	path := unescape(a.Path)
	if dv := a.DeletionVector; dv != nil {
		return fmt.Sprintf("%s\x00%s%s@%d", path, dv.StorageType, dv.PathOrInline, dv.Offset)
	}
	return path
}

type metadata struct {
	Schema           string            `json:"schemaString"     parquet:"schemaString,optional"`
	PartitionColumns []string          `json:"partitionColumns" parquet:"partitionColumns,optional,list"`
	Configuration    map[string]string `json:"configuration"    parquet:"configuration,optional"`
}

type protocol struct {
	ReaderVersion  int32    `json:"minReaderVersion" parquet:"minReaderVersion,optional"`
	ReaderFeatures []string `json:"readerFeatures"   parquet:"readerFeatures,optional,list"`
}

const maxReaderVersion = 3

var readerFeatures = map[string]bool{
	"columnMapping": true, "deletionVectors": true, "timestampNtz": true, "typeWidening": true,
	"typeWidening-preview": true, "v2Checkpoint": true, "vacuumProtocolCheck": true,
}

func (p *protocol) checkReadable() error {
	if p.ReaderVersion > maxReaderVersion {
		return pgerr.Unsupported("Delta reader version %d", p.ReaderVersion)
	}
	for _, feature := range p.ReaderFeatures {
		if !readerFeatures[feature] {
			return pgerr.Unsupported("Delta table feature %q", feature)
		}
	}
	return nil
}

type sidecar struct {
	Path string `json:"path" parquet:"path,optional"`
}

// readActions decodes a file of the log, which is JSON lines or Parquet.
func readActions(file storage.Object) (actions []action, err error) {
	defer func() {
		if cause := recover(); cause != nil { // parquet-go panics on a schema that it cannot convert
			err = fmt.Errorf("%v", cause)
		}
		if known := new(pgerr.Error); err != nil && !errors.As(err, &known) {
			err = corrupt("cannot read %q: %v", file.Name(), err)
		}
	}()
	if strings.HasSuffix(file.Name(), ".parquet") {
		return parquet.Read[action](file, file.Size())
	}
	for lines := json.NewDecoder(io.NewSectionReader(file, 0, file.Size())); ; {
		var a action
		if err := lines.Decode(&a); errors.Is(err, io.EOF) {
			return actions, nil
		} else if err != nil {
			return nil, err
		}
		actions = append(actions, a)
	}
}

func corrupt(format string, args ...any) error {
	return pgerr.New(pgerr.DataCorrupted, "damaged Delta table: %s", fmt.Sprintf(format, args...))
}
