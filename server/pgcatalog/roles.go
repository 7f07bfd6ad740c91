package pgcatalog

import "github.com/ursusd/ursusd/catalog"

// firstUserID is the OID of the role that owns the system.
const firstUserID catalog.ID = 10

func init() {
	list("pg_roles", func(c *Catalog) []Row {
		return []Row{Cells{
			"oid": firstUserID, "rolname": c.Env.User, "rolsuper": true, "rolinherit": true, "rolcreaterole": true, "rolcreatedb": true,
			"rolcanlogin": true, "rolreplication": true, "rolbypassrls": true, "rolconnlimit": -1, "rolpassword": "********",
		}}
	})
	scalar("pg_get_userbyid(oid) name stable", "The name of a role.", func(c *Catalog, _ *call) (string, error) { return c.Env.User, nil })
}

func (c *Catalog) ownerID(*catalog.Object) catalog.ID { return firstUserID }

func (c *Catalog) ownerName(*catalog.Object) string { return c.Env.User }
