package iceberg

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ursusd/ursusd/catalog/cloud"
	"github.com/ursusd/ursusd/catalog/journal"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/storage/iceberg"
	"github.com/ursusd/ursusd/storage/lake"
	"github.com/ursusd/ursusd/storage/remote"
)

// REST is the Registry of a service that speaks Iceberg's REST protocol.
type REST struct {
	// NoStaging makes a new table at once, so that other engines see it empty until its first commit.
	NoStaging bool

	// RecordsTable has no rows. It is there to give the journal a location, and credentials for that.
	RecordsTable Name

	api                        remote.API
	warehouse, prefix, records string
	files                      *cloud.Locator
	config                     remote.Renewing[*serviceConfig]
	access                     sync.Map // the *access of each table, by name
}

// serviceConfig is what a service says of itself.
type serviceConfig struct {
	Defaults, Overrides map[string]string
	Endpoints           []string
	base                string
}

// NewREST makes no request. files are reached with its credentials unless the service gives out others.
func NewREST(api remote.API, warehouse string, files *cloud.Locator) *REST {
	api.Header = http.Header{"X-Iceberg-Access-Delegation": {"vended-credentials"}}
	r := &REST{api: api, warehouse: warehouse, files: files, RecordsTable: Name{Namespace: journal.Dir, Table: "journal"}}
	r.config.Fetch = func(ctx context.Context) (*serviceConfig, time.Time, error) {
		c, path := &serviceConfig{}, "/v1/config"
		if warehouse != "" {
			path += "?warehouse=" + url.QueryEscape(warehouse)
		}
		err := r.api.Call(ctx, http.MethodGet, path, nil, c)
		c.base = strings.TrimSuffix("/v1/"+strings.Trim(cmp.Or(c.Overrides["prefix"], r.prefix, c.Defaults["prefix"]), "/"), "/")
		return c, time.Time{}, r.failure(err)
	}
	return r
}

// IsDistant implements Registry.
func (*REST) IsDistant() bool { return true }

func (r *REST) call(ctx context.Context, method, path string, request, reply any) error {
	c, err := r.config.Get(ctx)
	if err != nil {
		return err
	}
	return r.api.Call(ctx, method, c.base+path, request, reply)
}

func (r *REST) failure(err error) error {
	return remote.Refusal(err, "could not use the Iceberg catalog at %s", r.api.URL)
}

// offers reports whether the service says that it has an endpoint.
func (r *REST) offers(ctx context.Context, endpoint string) bool {
	c, err := r.config.Get(ctx)
	return err == nil && slices.Contains(c.Endpoints, endpoint)
}

// segment escapes a name so that no server takes it for more of the path, or decodes it otherwise.
func segment(name string) string {
	escaped := strings.ReplaceAll(url.QueryEscape(name), "+", "%20")
	if strings.Trim(name, ".") == "" {
		return strings.ReplaceAll(escaped, ".", "%2E")
	}
	return escaped
}

func levels(namespace string) []string { return strings.Split(namespace, ".") }

func namespacePath(namespace string) string {
	return "/namespaces/" + segment(strings.Join(levels(namespace), "\x1f"))
}

func tablePath(n Name) string { return namespacePath(n.Namespace) + "/tables/" + segment(n.Table) }

type identifier struct {
	Namespace []string `json:"namespace"`
	Name      string   `json:"name"`
}

func identify(n Name) identifier { return identifier{levels(n.Namespace), n.Table} }

// list returns the names on every page of a listing.
func (r *REST) list(ctx context.Context, path string) (names []string, err error) {
	for query := ""; ; {
		var page struct {
			Namespaces  [][]string
			Identifiers []identifier
			Next        string `json:"next-page-token"`
		}
		if err := r.call(ctx, http.MethodGet, path+query, nil, &page); err != nil {
			return nil, err
		}
		for _, namespace := range page.Namespaces {
			names = append(names, strings.Join(namespace, "."))
		}
		for _, table := range page.Identifiers {
			names = append(names, table.Name)
		}
		if query = "?pageToken=" + url.QueryEscape(page.Next); page.Next == "" {
			return names, nil
		}
	}
}

// Namespaces lists the outermost ones.
func (r *REST) Namespaces(ctx context.Context) ([]string, error) {
	names, err := r.list(ctx, "/namespaces")
	return names, r.failure(err)
}

// Tables implements Namespaces.
func (r *REST) Tables(ctx context.Context, namespace string) ([]string, error) {
	names, err := r.list(ctx, namespacePath(namespace)+"/tables")
	return names, r.failure(unless(err, http.StatusNotFound))
}

func unless(err error, codes ...int) error {
	if slices.Contains(codes, remote.CodeOf(err)) {
		return nil
	}
	return err
}

// CreateNamespace looks first, since one who may use a namespace need not be allowed to create any.
func (r *REST) CreateNamespace(ctx context.Context, name string) error {
	err := r.call(ctx, http.MethodGet, namespacePath(name), nil, nil)
	if remote.CodeOf(err) == http.StatusNotFound {
		err = r.call(ctx, http.MethodPost, "/namespaces", map[string]any{"namespace": levels(name), "properties": struct{}{}}, nil)
	}
	return r.failure(unless(err, http.StatusConflict))
}

// DropNamespace implements Namespaces.
func (r *REST) DropNamespace(ctx context.Context, name string) error {
	return r.failure(unless(r.call(ctx, http.MethodDelete, namespacePath(name), nil, nil), http.StatusNotFound))
}

// tableReply is the service's account of a table.
type tableReply struct {
	File        string          `json:"metadata-location"`
	Metadata    json.RawMessage `json:"metadata"`
	Config      map[string]string
	Credentials []struct {
		Prefix string
		Config map[string]string
	} `json:"storage-credentials"`
}

// Load implements iceberg.Catalog.
func (r *REST) Load(ctx context.Context, name Name, known *iceberg.Loaded) (*iceberg.Loaded, error) {
	var reply tableReply
	if err := r.call(ctx, http.MethodGet, tablePath(name), nil, &reply); err != nil {
		return nil, r.failure(unless(err, http.StatusNotFound))
	}
	return r.loaded(ctx, name, &reply, known)
}

// nonceProperty tells the table that a request made, whose reply was lost, from someone else's.
const nonceProperty = "ursusd.creation"

// Stage implements iceberg.Catalog.
func (r *REST) Stage(ctx context.Context, name Name, d iceberg.Draft) (*iceberg.Loaded, error) {
	if !r.NoStaging {
		loaded, err := r.create(ctx, name, d, true)
		if unless(err, http.StatusBadRequest, http.StatusNotAcceptable, http.StatusUnprocessableEntity, http.StatusNotImplemented) != nil || err == nil {
			return loaded, r.failure(err)
		}
	}
	loaded, err := r.create(ctx, name, d, false)
	return loaded, r.failure(err)
}

func (r *REST) create(ctx context.Context, name Name, d iceberg.Draft, staged bool) (*iceberg.Loaded, error) {
	if d.Properties = maps.Clone(d.Properties); !staged {
		d.Properties[nonceProperty] = rand.Text()
	}
	var reply tableReply
	err := r.call(ctx, http.MethodPost, namespacePath(name.Namespace)+"/tables", struct {
		Name   string `json:"name"`
		Staged bool   `json:"stage-create"`
		iceberg.Draft
	}{name.Table, staged, d}, &reply)
	if err == nil {
		return r.loaded(ctx, name, &reply, nil)
	} else if remote.CodeOf(err) != http.StatusConflict {
		return nil, err
	}
	loaded, err := r.Load(ctx, name, nil)
	if err == nil && (loaded == nil || staged || loaded.Properties[nonceProperty] != d.Properties[nonceProperty]) {
		return nil, lake.ErrOvertaken
	}
	return loaded, err
}

// Joins implements iceberg.Catalog. Servers that take several tables in a commit take no new one among them.
func (r *REST) Joins(ctx context.Context, request *iceberg.Request) bool {
	return !request.Creates() && r.offers(ctx, "POST /v1/{prefix}/transactions/commit")
}

// Commit implements iceberg.Catalog. Its requirements make a request safe to send again.
func (r *REST) Commit(ctx context.Context, requests ...*iceberg.Request) error {
	var changes []any
	for _, each := range requests {
		changes = append(changes, map[string]any{"identifier": identify(each.Name), "requirements": each.Requirements, "updates": each.Updates})
	}
	if len(changes) == 1 {
		return r.outcome(r.call(ctx, http.MethodPost, tablePath(requests[0].Name), changes[0], nil))
	}
	return r.outcome(r.call(ctx, http.MethodPost, "/transactions/commit", map[string]any{"table-changes": changes}, nil))
}

func (r *REST) outcome(err error) error {
	if err != nil && unless(err, http.StatusConflict, http.StatusNotFound) == nil {
		return lake.ErrOvertaken
	}
	return r.failure(err)
}

// Renames implements iceberg.Catalog.
func (r *REST) Renames(ctx context.Context) bool {
	return r.offers(ctx, "POST /v1/{prefix}/tables/rename")
}

// Rename implements iceberg.Catalog.
func (r *REST) Rename(ctx context.Context, from, to Name) error {
	return r.outcome(r.call(ctx, http.MethodPost, "/tables/rename", map[string]any{"source": identify(from), "destination": identify(to)}, nil))
}

// Drop asks the service to delete the files too, and does without if it will not.
func (r *REST) Drop(ctx context.Context, name Name, loaded *iceberg.Loaded, _ []string) error {
	if r.access.Delete(name); loaded == nil {
		return nil
	}
	err := r.call(ctx, http.MethodDelete, tablePath(name)+"?purgeRequested=true", nil, nil)
	if err != nil && unless(err, http.StatusBadRequest, http.StatusForbidden, http.StatusNotAcceptable, http.StatusNotImplemented) == nil {
		err = r.call(ctx, http.MethodDelete, tablePath(name), nil, nil)
	}
	return r.failure(unless(err, http.StatusNotFound))
}

// Records implements Registry.
func (r *REST) Records(ctx context.Context, create bool) (lake.Place, error) {
	if r.records != "" {
		files := &cloud.Locator{S3: r.files.S3, Azure: r.files.Azure, Local: true}
		return files.Locate(ctx, r.records)
	}
	loaded, err := r.Load(ctx, r.RecordsTable, nil)
	if loaded == nil && err == nil && create {
		if err = r.CreateNamespace(ctx, r.RecordsTable.Namespace); err == nil {
			loaded, err = r.create(ctx, r.RecordsTable, iceberg.Placeholder("Holds ursusd's views, sequences and constraints. Do not drop it."), false)
		}
		if errors.Is(err, lake.ErrOvertaken) {
			loaded, err = r.Load(ctx, r.RecordsTable, nil)
		}
	}
	switch err = r.failure(err); {
	case loaded != nil:
		return loaded.Locate(ctx, strings.TrimSuffix(loaded.Location, "/")+"/"+journal.Dir)
	case create:
		return lake.Place{}, pgerr.From(cmp.Or(err, error(lake.ErrOvertaken))).WithHint("ursusd keeps its records with the table %s, unless the option journal names a folder.", r.RecordsTable)
	case err != nil && pgerr.From(err).Code != pgerr.InsufficientPrivilege: // one who may only read some tables does without
		return lake.Place{}, err
	}
	return lake.Place{}, nil
}
