package aggregate

import "github.com/ursusd/ursusd/internal/builtin/def"

func init() {
	def.Window("row_number() int8", "The number of the row in its partition.")
	def.Window("rank() int8", "The number of the row's first peer.")
	def.Window("dense_rank() int8", "The number of the row's group of peers.")
	def.Window("percent_rank() float8", "The rank, scaled to run from 0 to 1.")
	def.Window("cume_dist() float8", "The share of the partition that precedes the row or is its peer.")
	def.Window("ntile(int4) int4", "The number of the row's bucket, among n of nearly equal size.")
	for name, direction := range map[string]string{"lag": "before", "lead": "after"} {
		doc := "The value one row, or a number of rows, " + direction + " this one; else NULL or a default."
		def.Window(name+"(anyelement) anyelement", doc)
		def.Window(name+"(anyelement, int4) anyelement", doc)
		def.Window(name+"(anycompatible, int4, anycompatible) anycompatible", doc)
	}
	def.Window("first_value(anyelement) anyelement", "The value in the frame's first row.")
	def.Window("last_value(anyelement) anyelement", "The value in the frame's last row.")
	def.Window("nth_value(anyelement, int4) anyelement", "The value in the frame's nth row.")
}
