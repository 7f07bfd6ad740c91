package order

import (
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/ursusd/ursusd/internal/builtin/def"
	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/pgerr"
)

func init() {
	def.Scalar("$collate(any, any) bytea", "", def.Bind(func(fn.Site) def.Body {
		collatorFor := def.Memo(newCollator)
		var keys collate.Buffer
		return def.Build(func(dst []byte, r *def.Row) ([]byte, error) {
			collator, err := collatorFor(r.Str(1))
			if collator != nil {
				keys.Reset()
				dst = append(append(dst, collator.KeyFromString(&keys, r.Str(0))...), 0, 0)
			}
			return append(dst, r.Str(0)...), err // the bytes break ties, so only equal strings are equal
		})
	}))
}

// newCollator returns the rules of an ICU collation, or nil for one that orders by bytes.
func newCollator(name string) (*collate.Collator, error) {
	switch name {
	case "default", "C", "POSIX", "C.utf8", "C.UTF-8", "ucs_basic", "pg_c_utf8":
		return nil, nil
	case "unicode":
		return collate.New(language.Und), nil
	}
	if locale, ok := strings.CutSuffix(name, "-x-icu"); ok {
		if tag, err := language.Parse(locale); err == nil {
			return collate.New(tag), nil
		}
	}
	return nil, pgerr.New(pgerr.UndefinedObject, `collation "%s" for encoding "UTF8" does not exist`, name)
}
