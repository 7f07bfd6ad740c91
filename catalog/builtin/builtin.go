// Package builtin lists the types of catalog that come with ursusd. Importing it links in Iceberg and the cloud SDKs.
package builtin

import (
	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/catalog/cloud"
	"github.com/ursusd/ursusd/catalog/databricks"
	"github.com/ursusd/ursusd/catalog/fabric"
	"github.com/ursusd/ursusd/catalog/folder"
	icebergcatalog "github.com/ursusd/ursusd/catalog/iceberg"
	"github.com/ursusd/ursusd/catalog/snowflake"
	"github.com/ursusd/ursusd/storage/iceberg"
)

// Drivers are all but "local", which every program has.
var Drivers = []catalog.Driver{cloud.S3, cloud.Azure, icebergcatalog.Driver, databricks.Driver, fabric.Driver, snowflake.Driver}

func init() { folder.ReadIceberg = iceberg.InFolder }
