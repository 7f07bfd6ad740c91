package text

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ursusd/ursusd/internal/builtin/def"
	"github.com/ursusd/ursusd/internal/pgerr"
)

func init() {
	def.Scalar("quote_ident(text) text total", "Quotes a string as an SQL identifier, if it needs that.",
		def.Convert(func(dst []byte, s string) ([]byte, error) { return appendIdentifier(dst, s), nil }))
	quote := printing(castToText, func(dst []byte, p *printer) ([]byte, error) {
		if p.IsNull(0) {
			return append(dst, "NULL"...), nil
		}
		return appendLiteral(dst, p.text(0)), nil
	})
	def.Scalar("quote_literal(T) text stable total for text anyelement", "Quotes a value as an SQL string literal.", quote)
	def.Scalar("quote_nullable(T) text stable total nulls for text anyelement", "Quotes like quote_literal, and spells NULL as NULL.", quote)
	def.Scalar("parse_ident(str text, strict bool = true) text[]", "Splits a qualified name into its unquoted parts.", def.Build(parseIdentifier))
}

// appendDoubling puts s between two quotes, and doubles the special bytes in it.
func appendDoubling(dst []byte, s, special string) []byte {
	dst = append(dst, special[0])
	for i := range len(s) {
		if dst = append(dst, s[i]); strings.IndexByte(special, s[i]) >= 0 {
			dst = append(dst, s[i])
		}
	}
	return append(dst, special[0])
}

func appendLiteral(dst []byte, s string) []byte {
	if strings.Contains(s, `\`) {
		dst = append(dst, 'E')
	}
	return appendDoubling(dst, s, `'\`)
}

func appendIdentifier(dst []byte, s string) []byte {
	_, keyword := slices.BinarySearch(keywords, s)
	if keyword || s == "" || s[0] <= '9' || strings.Trim(s, "abcdefghijklmnopqrstuvwxyz0123456789_") != "" {
		return appendDoubling(dst, s, `"`)
	}
	return append(dst, s...)
}

var identifierPart = regexp.MustCompile(`^\s*(?:"((?:[^"]|"")+)"|([A-Za-z_[:^ascii:]][\w$[:^ascii:]]*))\s*(\.?)`)

func parseIdentifier(dst []byte, r *def.Row) ([]byte, error) {
	for rest := r.Str(0); ; {
		part := identifierPart.FindStringSubmatch(rest)
		if part == nil || part[3] == "" && len(part[0]) < len(rest) && r.Bool(1) {
			return dst, pgerr.New(pgerr.InvalidParameterValue, `string is not a valid identifier: "%s"`, r.Str(0))
		}
		r.List.AddStr(strings.ReplaceAll(part[1], `""`, `"`) + strings.Map(lowerASCII, part[2]))
		if rest = rest[len(part[0]):]; part[3] == "" {
			return r.List.AppendArray(dst)
		}
	}
}

func lowerASCII(r rune) rune {
	if r >= 'A' && r <= 'Z' {
		return r - 'A' + 'a'
	}
	return r
}

// keywords are the words that some place in the grammar reserves, sorted.
var keywords = strings.Fields(`
	all analyse analyze and any array as asc asymmetric authorization between bigint binary bit boolean both case cast
	char character check coalesce collate collation column concurrently constraint create cross current_catalog
	current_date current_role current_schema current_time current_timestamp current_user dec decimal default deferrable
	desc distinct do else end except exists extract false fetch float for foreign freeze from full grant greatest group
	grouping having ilike in initially inner inout int integer intersect interval into is isnull join json json_array
	json_arrayagg json_exists json_object json_objectagg json_query json_scalar json_serialize json_table json_value
	lateral leading least left like limit localtime localtimestamp merge_action national natural nchar none normalize
	not notnull null nullif numeric offset on only or order out outer overlaps overlay placing position precision
	primary real references returning right row select session_user setof similar smallint some substring symmetric
	system_user table tablesample then time timestamp to trailing treat trim true union unique user using values
	varchar variadic verbose when where window with xmlattributes xmlconcat xmlelement xmlexists xmlforest
	xmlnamespaces xmlparse xmlpi xmlroot xmlserialize xmltable
`)
