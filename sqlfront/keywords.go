package sqlfront

import (
	"slices"
	"strings"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// Keyword is a word of the grammar.
type Keyword struct {
	Word string
	// Category rises from 0, for a word that is not reserved, to 3.
	Category int
	// IsBareLabel says that it may name a column without AS.
	IsBareLabel bool
}

// Keywords asks the parser for them all, and sorts them.
var Keywords = sync.OnceValue(func() (all []Keyword) {
	for token := pg.Token_ABORT_P; token <= pg.Token_ZONE; token++ {
		word := strings.ToLower(strings.TrimSuffix(token.String(), "_P"))
		if scanned, _ := pg.Scan(word); len(scanned.GetTokens()) == 1 && scanned.Tokens[0].KeywordKind > 0 {
			tree, err := pg.Parse("select 1 " + word)
			bare := err == nil && tree.Stmts[0].Stmt.GetSelectStmt().TargetList[0].GetResTarget().Name == word
			all = append(all, Keyword{word, int(scanned.Tokens[0].KeywordKind) - 1, bare})
		}
	}
	slices.SortFunc(all, func(a, b Keyword) int { return strings.Compare(a.Word, b.Word) })
	return all
})
