// Package catalogs tests every type of catalog against the servers in package services.
package catalogs
