package sqlfront

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/ursusd/ursusd/internal/pgerr"
)

const (
	// maxDepth is far below the 25,000 levels that overflow the C stack.
	maxDepth = 4200
	// bracketDepth is what a bracket counts for: a subquery adds several nodes.
	bracketDepth = 3
)

var errTooDeep = pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded").
	WithDetail("The statement nests or chains more than about %d operators.", maxDepth).
	WithHint("Use a list, such as IN or VALUES, in place of a long chain of operators.")

// level measures the inside of one pair of brackets, or of a CASE.
//
// Commas, AND and OR make flat lists, so they begin a new item. Within an item
// any operator or keyword may add a node above all that came before it.
type level struct {
	isCase   bool
	chain    int // operators and keywords in this item
	nested   int // the deepest bracket in this item
	deepest  int // of the finished items
	spine    int // set operations and joins, which chain across items
	betweens int // each owns the next AND
}

func (l *level) depth() int { return l.spine + max(l.deepest, l.chain+l.nested) }

func (l *level) nextItem() {
	l.deepest = max(l.deepest, l.chain+l.nested)
	l.chain, l.nested, l.betweens = 0, 0, 0
}

// depthMeter is the stack of open levels.
type depthMeter []level

func (m depthMeter) top() *level { return &m[len(m)-1] }

func (m *depthMeter) close() {
	if len(*m) > 1 {
		inner := m.top().depth() + bracketDepth
		*m = (*m)[:len(*m)-1]
		m.top().nested = max(m.top().nested, inner)
	}
}

func (m *depthMeter) read(token pg.Token) {
	top := m.top()
	switch token {
	case pg.Token_IDENT, pg.Token_ICONST, pg.Token_FCONST, pg.Token_SCONST, pg.Token_PARAM, pg.Token_ASCII_46:
	case pg.Token_ASCII_40, pg.Token_ASCII_91, pg.Token_CASE:
		*m = append(*m, level{isCase: token == pg.Token_CASE})
	case pg.Token_ASCII_41, pg.Token_ASCII_93:
		for m.top().isCase { // a column labelled "case" has no END
			m.close()
		}
		m.close()
	case pg.Token_END_P:
		if top.isCase {
			m.close()
		}
	case pg.Token_ASCII_59:
		if len(*m) == 1 {
			*top = level{}
		}
	case pg.Token_UNION, pg.Token_INTERSECT, pg.Token_EXCEPT:
		top.spine++
		top.nextItem()
	case pg.Token_JOIN:
		top.spine++
	case pg.Token_BETWEEN:
		top.betweens++
		top.chain++
	case pg.Token_AND, pg.Token_OR, pg.Token_ASCII_44, pg.Token_WHEN:
		if token == pg.Token_AND && top.betweens > 0 {
			top.betweens--
		} else {
			top.nextItem()
		}
	default:
		top.chain++
	}
}

// CheckDepth refuses text whose parse tree could be deeper than maxDepth.
func CheckDepth(sql string) error {
	if len(sql) < maxDepth/2 || isMostlyLiterals(sql) {
		return nil
	}
	scanned, err := pg.Scan(sql)
	if err != nil {
		return parseError(sql, err)
	}
	meter := depthMeter{{}}
	var previous pg.Token
	for _, t := range scanned.Tokens {
		token := t.Token
		if isComment(token) {
			continue
		}
		if previous == pg.Token_ASCII_46 && t.KeywordKind != pg.KeywordKind_NO_KEYWORD {
			token = pg.Token_IDENT
		}
		previous = token
		meter.read(token)
		if meter.top().depth()+bracketDepth*len(meter) > maxDepth {
			return errTooDeep.At(position(t.Start))
		}
	}
	return nil
}

// isMostlyLiterals reports whether sql is shallow because it has little but lists
// of literals, as a long INSERT does. That is much quicker to see than its tokens.
func isMostlyLiterals(sql string) bool {
	others, open := 0, 0
	for i := 0; i < len(sql); i++ {
		switch c, rest := sql[i], sql[i+1:]; {
		case c == '\'' || c == '"':
			end := strings.IndexByte(rest, c)
			if end < 0 || end > 0 && rest[end-1] == '\\' {
				return false
			}
			i += end + 1
		case c == '$' && !startsWithDigit(rest), strings.HasPrefix(sql[i:], "--"), strings.HasPrefix(sql[i:], "/*"):
			return false // a quote may mean something else within
		case c == '(':
			open++
		case c == ')':
			open = max(0, open-1)
		case c == ',':
			i += literalPrefix(rest)
		case c != ' ' && c != '\n' && c != '.' && c != '$' && !startsWithDigit(sql[i:]):
			others++
		}
		if 2*bracketDepth*(others+open) > maxDepth {
			return false
		}
	}
	return true
}

func startsWithDigit(s string) bool { return s != "" && s[0]-'0' <= 9 }

// literalPrefix is the length of a sign or a constant's keyword at the start of a list's item.
func literalPrefix(item string) int {
	text := strings.TrimLeft(item, " \n")
	skipped := len(item) - len(text)
	if strings.HasPrefix(text, "-") && startsWithDigit(text[1:]) {
		return skipped + 1
	}
	for _, keyword := range [...]string{"null", "true", "false", "default"} {
		if len(text) >= len(keyword) && strings.EqualFold(text[:len(keyword)], keyword) {
			return skipped + len(keyword)
		}
	}
	return skipped
}

func isComment(t pg.Token) bool { return t == pg.Token_SQL_COMMENT || t == pg.Token_C_COMMENT }
