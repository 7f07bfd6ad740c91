// Package delta reads Delta Lake tables.
//
// A table is a folder of Parquet files and a log that says which of them count:
//
//	_delta_log/<version>.json                                a commit
//	_delta_log/<version>.checkpoint[.<part>.<parts>].parquet the state at a version
//	_delta_log/<version>.checkpoint.<uuid>.json|parquet      the same, perhaps with _sidecars/
//
// A Log remembers the last state that it read, so a statement reads only the commits since.
package delta

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/storage"
	"github.com/ursusd/ursusd/storage/cache"
)

// LogDir is the folder that makes its parent a Delta table.
const LogDir = "_delta_log"

// Log follows one table. The zero value is ready, and it is safe for concurrent use.
type Log struct {
	mu     sync.Mutex
	latest *version
}

// version is a table's state after a commit. It is immutable.
type version struct {
	number int64
	// witness is the last file of the log that was read. While it is unchanged, the table has not been replaced.
	witness, witnessIdentity string

	protocol *protocol
	metadata *metadata
	files    []*dataFile // in the order added
	schema   *schema
}

// Latest returns the newest version of the table in dir.
func (l *Log) Latest(ctx context.Context, store storage.Store, dir string, c *cache.Cache) (storage.Source, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	r := &replay{ctx: ctx, store: store, dir: dir, version: version{number: -1}}
	lastListed := int64(-1)
	if l.latest != nil && r.isUnchanged(l.latest) {
		r.version = *l.latest
	} else if listed, err := r.loadCheckpoint(); err != nil {
		return nil, err
	} else {
		lastListed = listed
	}
	for {
		err := r.apply(fmt.Sprintf("%020d.json", r.number+1), true)
		if err != nil && pgerr.From(err).Code == pgerr.UndefinedFile {
			break
		} else if err != nil {
			return nil, err
		}
		r.number++
	}
	if r.number < lastListed {
		return nil, corrupt("the log of %q lacks version %d", dir, r.number+1)
	}
	if r.positions != nil || r.schema == nil {
		latest, err := r.finish()
		if err != nil {
			return nil, err
		}
		l.latest = latest
	}
	return &table{version: l.latest, ctx: ctx, store: store, dir: dir, cache: c}, nil
}

// replay builds a version.
type replay struct {
	ctx   context.Context
	store storage.Store
	dir   string
	version
	// positions finds the files by key. It is nil until something changes; a removed file leaves a nil.
	positions map[string]int
}

func (r *replay) open(name string) (storage.Object, error) {
	if err := context.Cause(r.ctx); err != nil {
		return nil, err
	}
	return r.store.Open(r.ctx, path.Join(r.dir, LogDir, name))
}

func (r *replay) isUnchanged(v *version) bool {
	file, err := r.open(v.witness)
	return err == nil && file.Identity() == v.witnessIdentity
}

var logName = regexp.MustCompile(`^(\d{20})\.(?:json|(checkpoint)\.(?:parquet|\d{10}\.(\d{10})\.parquet|[0-9a-fA-F-]{36}\.(?:json|parquet)))$`)

// loadCheckpoint applies the newest complete checkpoint, if there is one, and returns the last version in the log.
func (r *replay) loadCheckpoint() (last int64, err error) {
	names, err := r.store.List(r.ctx, path.Join(r.dir, LogDir))
	if err != nil {
		return 0, err
	}
	last = -1
	parts := map[string][]string{}
	for _, name := range slices.Backward(names) {
		match := logName.FindStringSubmatch(name)
		if match == nil {
			continue
		}
		number, _ := strconv.ParseInt(match[1], 10, 64)
		if last = max(last, number); match[2] == "" {
			continue
		}
		count, _ := strconv.Atoi(match[3])
		group := match[1] + match[3]
		if parts[group] = append(parts[group], name); len(parts[group]) < count {
			continue
		}
		r.number = number
		for _, part := range slices.Backward(parts[group]) {
			if err := r.apply(part, false); err != nil {
				return 0, err
			}
		}
		break
	}
	return last, nil
}

// apply reads a commit or a part of a checkpoint. A checkpoint's removals only record history.
func (r *replay) apply(name string, isCommit bool) error {
	file, err := r.open(name)
	if err != nil {
		return err
	}
	actions, err := readActions(file)
	if err != nil {
		return err
	}
	if r.positions == nil {
		r.files, r.positions = slices.Clone(r.files), make(map[string]int, len(r.files))
		for i, f := range r.files {
			r.positions[f.key()] = i
		}
	}
	for _, a := range actions {
		if isCommit && a.Remove != nil {
			r.remove(a.Remove.key())
		}
	}
	for _, a := range actions {
		switch {
		case a.Add != nil:
			key := a.Add.key()
			r.remove(key)
			r.positions[key], r.files = len(r.files), append(r.files, &dataFile{fileAction: a.Add})
		case a.Metadata != nil:
			r.metadata = a.Metadata
		case a.Protocol != nil:
			r.protocol = a.Protocol
		case a.Sidecar != nil && !strings.HasPrefix(name, sidecarDir):
			if err := r.apply(path.Join(sidecarDir, path.Base(unescape(a.Sidecar.Path))), false); err != nil {
				return err
			}
		}
	}
	r.witness, r.witnessIdentity = name, file.Identity()
	return nil
}

const sidecarDir = "_sidecars"

func (r *replay) remove(key string) {
	if position, ok := r.positions[key]; ok {
		r.files[position] = nil
		delete(r.positions, key)
	}
}

func (r *replay) finish() (_ *version, err error) {
	if r.protocol == nil || r.metadata == nil {
		return nil, corrupt("the log of %q has no protocol or no schema", r.dir)
	}
	if err := r.protocol.checkReadable(); err != nil {
		return nil, err
	}
	v := r.version
	v.files = slices.DeleteFunc(v.files, func(f *dataFile) bool { return f == nil })
	v.schema, err = parseSchema(v.metadata)
	return &v, err
}

// unescape decodes a path of the log, which is a URI. Some writers leave a stray % as it is.
func unescape(uri string) string {
	if decoded, err := url.PathUnescape(uri); err == nil {
		return decoded
	}
	return uri
}

var uriScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*:/`)

// within returns the path of a file that the log names. A log may not lead outside its table.
func within(dir, relative string) (string, error) {
	if uriScheme.MatchString(relative) || !filepath.IsLocal(relative) {
		return "", pgerr.Unsupported("a Delta table with files outside its folder").WithDetail("%q refers to %q.", dir, relative)
	}
	return path.Join(dir, relative), nil
}
