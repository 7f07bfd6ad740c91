package fileset

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/ursusd/ursusd/internal/codec"
	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/storage/textfile"
)

const nullPartition = "__HIVE_DEFAULT_PARTITION__"

// key is a key=value folder.
type key struct {
	name, text string
	null       bool
}

func keysOf(file string) (keys []key) {
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		if name, text, ok := strings.Cut(folder, "="); ok && name != "" {
			keys = append(keys, key{unescape(name), unescape(text), text == nullPartition || text == "NULL"})
		}
	}
	return keys
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// folderOf is the inverse of keysOf.
func folderOf(name string, value types.Value, t types.Type, env *fn.Env) string {
	escape := func(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
	text := nullPartition
	if t.Is(types.Bool) && !value.Null {
		text = fmt.Sprint(value.Int != 0)
	} else if !value.Null {
		if text = escape(codec.Format(t, value, env)); text == nullPartition || text == "NULL" {
			text = fmt.Sprintf("%%%02X%s", text[0], text[1:])
		}
	}
	if name = escape(name); name[0] == '.' {
		name = "%2E" + name[1:]
	}
	return name + "=" + text
}

func hasKey(keys []key, name string) bool {
	return slices.ContainsFunc(keys, func(k key) bool { return strings.EqualFold(k.name, name) })
}

// observe takes note of a key's value. One idle zero is a month's or a day's, there to sort the folders.
func (k key) observe(e *textfile.Evidence) {
	if text := k.text; len(text) == 2 && text[0] == '0' && text[1]-'0' <= 9 {
		e.Observe(text[1:], hiveSpelling)
	} else if !k.null {
		e.Observe(text, hiveSpelling)
	}
}

var hiveSpelling = &textfile.Spelling{Mark: '.'}

func (k key) value(c *column, file string) (types.Value, error) {
	if k.null {
		return types.Null, nil
	}
	value, err := textfile.ReadValue(k.text, c.Field, &c.keyEvidence, hiveSpelling)
	if err != nil {
		report := *pgerr.From(err)
		report.Message = fmt.Sprintf("file %q, partition %q: %s", file, k.name, report.Message)
		return value, &report
	}
	return value, nil
}
