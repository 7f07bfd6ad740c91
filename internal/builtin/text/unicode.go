package text

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"github.com/ursusd/ursusd/internal/builtin/def"
	"github.com/ursusd/ursusd/internal/codec"
	"github.com/ursusd/ursusd/internal/nested"
	"github.com/ursusd/ursusd/internal/pgerr"
)

const serverEncoding = "UTF8"

func init() {
	def.Scalar("normalize(text, text = NFC) text", "Converts to a Unicode normal form.", def.Try2(func(s, name string) (string, error) {
		form, err := normalForm(name)
		return form.String(s), err
	}))
	def.Scalar("is_normalized(text, text = NFC) bool", "IS NORMALIZED: whether a string is in a Unicode normal form.",
		def.Try2(func(s, name string) (bool, error) {
			form, err := normalForm(name)
			return form.IsNormalString(s), err
		}))
	def.Scalar("unistr(text) text", "Evaluates Unicode escapes.", def.Convert(unescape))
	def.Scalar("convert_from(bytea, name) text stable", "Reads bytes in an encoding.", def.Build(func(dst []byte, r *def.Row) ([]byte, error) {
		return transcode(dst, r.Str(0), r.Str(1), serverEncoding)
	}))
	def.Scalar("convert_to(text, name) bytea stable", "Writes text in an encoding.", def.Build(func(dst []byte, r *def.Row) ([]byte, error) {
		return transcode(dst, r.Str(0), serverEncoding, r.Str(1))
	}))
	def.Scalar("convert(bytea, name, name) bytea stable", "Converts bytes between encodings.", def.Build(func(dst []byte, r *def.Row) ([]byte, error) {
		return transcode(dst, r.Str(0), r.Str(1), r.Str(2))
	}))
}

var normalForms = map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}

func normalForm(name string) (norm.Form, error) {
	form, ok := normalForms[strings.ToUpper(name)]
	if !ok {
		return form, pgerr.New(pgerr.InvalidParameterValue, "invalid normalization form: %s", name)
	}
	return form, nil
}

var unicodeEscape = regexp.MustCompile(`^\\(?:u?[[:xdigit:]]{4}|\+[[:xdigit:]]{6}|U[[:xdigit:]]{8})`)

func unescape(dst []byte, s string) ([]byte, error) {
	next := func() rune {
		escape := unicodeEscape.FindString(s)
		code, err := strconv.ParseUint(strings.TrimLeft(escape, `\uU+`), 16, 31)
		if s = s[len(escape):]; err != nil {
			return -1
		}
		return rune(code)
	}
	for s != "" {
		if s[0] != '\\' || strings.HasPrefix(s, `\\`) {
			dst, s = append(dst, s[0]), strings.TrimPrefix(s, `\`)[1:]
			continue
		}
		r := next()
		switch {
		case r < 0:
			return dst, pgerr.New(pgerr.SyntaxError, "invalid Unicode escape").
				WithHint(`Unicode escapes must be \XXXX, \+XXXXXX, \uXXXX, or \UXXXXXXXX.`)
		case r == 0 || r > utf8.MaxRune:
			return dst, pgerr.New(pgerr.InvalidParameterValue, "invalid Unicode code point: %04X", r)
		case utf16.IsSurrogate(r):
			if r = utf16.DecodeRune(r, next()); r == utf8.RuneError {
				return dst, pgerr.New(pgerr.SyntaxError, "invalid Unicode surrogate pair")
			}
		}
		dst = utf8.AppendRune(dst, r)
	}
	return dst, nil
}

// encodings are those with one byte for each character. nil stands for the server's own.
var encodings = map[string]*charmap.Charmap{
	serverEncoding: nil, "UNICODE": nil, "SQLASCII": nil,
	"LATIN1": charmap.ISO8859_1, "ISO88591": charmap.ISO8859_1, "LATIN2": charmap.ISO8859_2, "LATIN9": charmap.ISO8859_15,
	"WIN1250": charmap.Windows1250, "WIN1251": charmap.Windows1251, "WIN1252": charmap.Windows1252, "KOI8R": charmap.KOI8R,
}

var punctuation = strings.NewReplacer("-", "", "_", "")

func transcode(dst []byte, s, from, to string) ([]byte, error) {
	var tables [2]*charmap.Charmap
	for i, name := range []string{from, to} {
		var known bool
		if tables[i], known = encodings[punctuation.Replace(strings.ToUpper(name))]; !known {
			return dst, pgerr.Unsupported(`encoding "%s"`, name)
		}
	}
	if source := tables[0]; source != nil {
		var text []byte
		for i := range len(s) {
			text = utf8.AppendRune(text, source.DecodeByte(s[i]))
		}
		s = nested.View(text)
	}
	if err := codec.CheckEncoding(s); err != nil || tables[1] == nil {
		return append(dst, s...), err
	}
	for _, r := range s {
		b, ok := tables[1].EncodeRune(r)
		if !ok {
			return dst, pgerr.New(pgerr.UntranslatableCharacter, `character with byte sequence %s in encoding "UTF8" has no equivalent in encoding "%s"`,
				fmt.Sprintf("% #x", string(r)), strings.ToUpper(to))
		}
		dst = append(dst, b)
	}
	return dst, nil
}
