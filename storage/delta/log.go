// Package delta reads and writes Delta Lake tables.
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
	"maps"
	"math"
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
)

// LogDir is the folder that makes its parent a Delta table.
const LogDir = "_delta_log"

// Log follows one table. The zero value is ready, and it is safe for concurrent use.
type Log struct {
	mu sync.Mutex
	// recent has the last versions read, newest last, for snapshots that lag a little.
	recent []*Version
}

const recentVersions = 8

// Version is a table's state after a commit. It is immutable.
type Version struct {
	Number int64
	Schema *Schema
	Files  []*File // in the order added

	// witness is the last file of the log that was read. While it is unchanged, the table has not been replaced.
	witness, witnessIdentity string

	protocol     *protocol
	metadata     *metadata
	removals     []*removal
	applications map[string]*application
}

// Latest returns the newest version of the table in dir, or nil if there is no table.
func (l *Log) Latest(ctx context.Context, store storage.Store, dir string) (*Version, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	r := &replay{ctx: ctx, store: store, dir: dir}
	if n := len(l.recent); n > 0 && !r.isUnchanged(l.recent[n-1]) {
		l.recent = nil
	}
	var known *Version
	if n := len(l.recent); n > 0 {
		known = l.recent[n-1]
	}
	v, err := r.run(known, math.MaxInt64)
	if v != nil && v != known {
		l.recent = append(l.recent[max(len(l.recent)+1-recentVersions, 0):], v)
	}
	return v, err
}

// At returns an earlier version than the one that Latest has just returned.
func (l *Log) At(ctx context.Context, store storage.Store, dir string, number int64) (*Version, error) {
	l.mu.Lock()
	var known *Version
	for _, v := range l.recent {
		if v.Number <= number {
			known = v
		}
	}
	l.mu.Unlock()
	v, err := (&replay{ctx: ctx, store: store, dir: dir}).run(known, number)
	if v != nil && v.Number == number || err != nil && pgerr.From(err).Code != pgerr.DataCorrupted {
		return v, err
	}
	return nil, NoVersion(dir, number)
}

// NoVersion is the error for asking for a version that a table lacks.
func NoVersion(dir string, number int64) error {
	return pgerr.New(pgerr.InvalidParameterValue, "the log of %q has no version %d", dir, number)
}

// replay builds a version.
type replay struct {
	ctx   context.Context
	store storage.Store
	dir   string
	Version
	// positions finds the files by key. It is nil until something changes; a removed file leaves a nil.
	positions map[string]int
}

// CommitPath is that of a version's file in the log.
func CommitPath(dir string, number int64) string { return path.Join(dir, LogDir, commitName(number)) }

func commitName(number int64) string { return fmt.Sprintf("%020d.json", number) }

// run goes from a known version, or else from a checkpoint, up to the given one or the last.
func (r *replay) run(known *Version, upTo int64) (_ *Version, err error) {
	lastListed := int64(-1)
	if r.Number = -1; known != nil {
		r.Version = *known
	} else if lastListed, err = r.loadCheckpoint(upTo); err != nil || lastListed < 0 {
		return nil, err
	}
	for ; r.Number < upTo; r.Number++ {
		if err := r.apply(commitName(r.Number+1), true); storage.IsMissing(err) {
			break
		} else if err != nil {
			return nil, err
		}
	}
	switch {
	case r.Number < lastListed:
		return nil, corrupt("the log of %q lacks version %d", r.dir, r.Number+1)
	case known != nil && r.positions == nil:
		return known, nil
	}
	return r.finish(known)
}

func (r *replay) open(name string) (storage.Object, error) {
	if err := context.Cause(r.ctx); err != nil {
		return nil, err
	}
	return r.store.Open(r.ctx, path.Join(r.dir, LogDir, name))
}

func (r *replay) isUnchanged(v *Version) bool {
	file, err := r.open(v.witness)
	return err == nil && file.Identity() == v.witnessIdentity
}

var logName = regexp.MustCompile(`^(\d{20})\.(?:json|(checkpoint)\.(?:parquet|\d{10}\.(\d{10})\.parquet|[0-9a-fA-F-]{36}\.(?:json|parquet)))$`)

// loadCheckpoint applies the newest complete checkpoint, if there is one, and returns the last version in the log.
func (r *replay) loadCheckpoint(upTo int64) (last int64, err error) {
	files, err := r.store.List(r.ctx, path.Join(r.dir, LogDir))
	if err != nil {
		return 0, err
	}
	last = -1
	parts := map[string][]string{}
	for _, file := range slices.Backward(files) {
		name := path.Base(file.Path)
		match := logName.FindStringSubmatch(name)
		if match == nil {
			continue
		}
		number, _ := strconv.ParseInt(match[1], 10, 64)
		if number > upTo {
			continue
		}
		if last = max(last, number); match[2] == "" {
			continue
		}
		count, _ := strconv.Atoi(match[3])
		group := match[1] + match[3]
		if parts[group] = append(parts[group], name); len(parts[group]) < count {
			continue
		}
		r.Number = number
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
		r.Files, r.positions = slices.Clone(r.Files), make(map[string]int, len(r.Files))
		r.removals, r.applications = slices.Clip(r.removals), maps.Clone(r.applications)
		for i, f := range r.Files {
			r.positions[f.Key] = i
		}
	}
	for _, a := range actions {
		if isCommit && a.Remove != nil {
			r.remove(a.Remove.file().key())
		}
	}
	for _, a := range actions {
		switch {
		case a.Add != nil:
			f := newFile(a.Add, r.dir)
			r.remove(f.Key)
			r.positions[f.Key], r.Files = len(r.Files), append(r.Files, f)
		case a.Remove != nil:
			r.removals = append(r.removals, a.Remove)
		case a.Application != nil:
			if r.applications == nil {
				r.applications = map[string]*application{}
			}
			r.applications[a.Application.ID] = a.Application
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
		r.Files[position] = nil
		delete(r.positions, key)
	}
}

func (r *replay) finish(known *Version) (_ *Version, err error) {
	if r.protocol == nil || r.metadata == nil {
		return nil, corrupt("the log of %q has no protocol or no schema", r.dir)
	}
	if err := r.protocol.checkReadable(); err != nil {
		return nil, err
	}
	v := r.Version
	v.Files = slices.DeleteFunc(v.Files, func(f *File) bool { return f == nil })
	if known == nil || known.metadata != v.metadata {
		if v.Schema, err = parseSchema(v.metadata); err != nil {
			return nil, err
		}
	}
	return &v, nil
}

// unescape decodes a path of the log, which is a URI. Some writers leave a stray % as it is.
func unescape(uri string) string {
	if decoded, err := url.PathUnescape(uri); err == nil {
		return decoded
	}
	return uri
}

var uriScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*:/`)

// Within returns the path of a file that the log names. A log may not lead outside its table.
func Within(dir, relative string) (string, error) {
	if uriScheme.MatchString(relative) || !filepath.IsLocal(relative) {
		return "", pgerr.Unsupported("a Delta table with files outside its folder").WithDetail("%q refers to %q.", dir, relative)
	}
	return path.Join(dir, relative), nil
}
