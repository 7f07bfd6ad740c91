package iceberg

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/ursusd/ursusd/catalog/cloud"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/storage/bucket/s3"
	"github.com/ursusd/ursusd/storage/iceberg"
	"github.com/ursusd/ursusd/storage/remote"
)

// access is how one table's files are reached.
type access struct {
	uuid   string
	files  *cloud.Locator
	update func(cloud.Grant)
}

// loaded takes the credentials from a reply, and parses its metadata unless that is known.
func (r *REST) loaded(ctx context.Context, name Name, reply *tableReply, known *iceberg.Loaded) (_ *iceberg.Loaded, err error) {
	loaded := known
	if known == nil || reply.File == "" || reply.File != known.File {
		loaded = &iceberg.Loaded{File: reply.File, Purged: true}
		if loaded.Metadata, err = iceberg.ParseMetadata(reply.Metadata); err != nil {
			return nil, err
		}
	}
	properties := reply.properties(loaded.Location)
	held, _ := r.access.Load(name)
	a, _ := held.(*access)
	if a != nil && a.uuid == loaded.UUID {
		a.update(grantOf(properties))
	} else if a, err = r.newAccess(ctx, name, loaded.Metadata, properties); err != nil {
		return nil, err
	}
	if r.access.Store(name, a); loaded != known {
		loaded.Locate = a.files.Locate
	}
	return loaded, nil
}

func (r *REST) newAccess(ctx context.Context, name Name, m *iceberg.Metadata, properties map[string]string) (*access, error) {
	c, err := r.config.Get(ctx)
	if err != nil {
		return nil, err
	}
	said := func(key string) string { return cmp.Or(properties[key], c.Overrides[key], c.Defaults[key]) }
	files, grant := &cloud.Locator{S3: r.files.S3, Azure: r.files.Azure, Local: cloud.IsLocal(m.Location)}, grantOf(properties)
	// The config file has the last word, since the service may know its storage by another address than we do.
	files.S3.Endpoint, files.S3.Region = cmp.Or(files.S3.Endpoint, said("s3.endpoint")), cmp.Or(files.S3.Region, said("s3.region"), said("client.region"))
	if said("s3.remote-signing-enabled") == "true" && grant.Keys.ID == "" && files.S3.Keys == nil && files.S3.Profile == "" {
		return nil, pgerr.Unsupported("S3 remote signing").WithHint("Have the catalog give out credentials, or set s3.access-key-id and s3.secret-access-key.")
	}
	a := &access{uuid: m.UUID}
	a.files, a.update = files.Granted(grant, func(ctx context.Context) (cloud.Grant, error) {
		var reply tableReply
		err := r.call(ctx, http.MethodGet, tablePath(name), nil, &reply)
		if remote.CodeOf(err) == http.StatusNotFound { // it is only staged, or it has been dropped
			return grant, nil
		}
		return grantOf(reply.properties(m.Location)), r.failure(err)
	})
	return a, nil
}

// properties returns the table's config, with the credentials that are most nearly for its location.
func (reply *tableReply) properties(location string) map[string]string {
	properties, best, longest := map[string]string{}, map[string]string{}, -1
	for _, c := range reply.Credentials {
		if strings.HasPrefix(location+"/", c.Prefix) && len(c.Prefix) > longest {
			best, longest = c.Config, len(c.Prefix)
		}
	}
	maps.Copy(properties, reply.Config)
	maps.Copy(properties, best)
	return properties
}

func grantOf(properties map[string]string) cloud.Grant {
	g := cloud.Grant{
		Keys:  s3.Keys{ID: properties["s3.access-key-id"], Secret: properties["s3.secret-access-key"], SessionToken: properties["s3.session-token"]},
		Token: properties["adls.token"],
	}
	for key, value := range properties {
		if key == "adls.sas-token" || strings.HasPrefix(key, "adls.sas-token.") {
			g.SAS = value
		} else if milliseconds, _ := strconv.ParseInt(value, 10, 64); milliseconds > 0 && (strings.Contains(key, "expires-at-ms") || key == "expiration-time") {
			g.Expires = time.UnixMilli(milliseconds)
		}
	}
	return g
}
