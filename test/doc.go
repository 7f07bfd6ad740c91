// Package test holds the tests of the whole product. See README.md.
package test
