package plan

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Explain prints a plan as text, json or dot. The result depends on nothing
// but the plan's shape: no column ID or estimate appears in it. note, unless
// nil, supplies a remark on each node.
func Explain(root Node, format string, note func(Node) string) string {
	tree := newPrinter(root).entry(root, note)
	var out strings.Builder
	switch format {
	case "json":
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		// Strings always encode, and a Builder never fails.
		_ = encoder.Encode([]map[string]*entry{{"Plan": tree}})
	case "dot":
		out.WriteString("digraph plan {\n  rankdir=BT;\n  node [shape=box];\n")
		tree.writeDot(&out, new(int))
		out.WriteString("}")
	default:
		tree.writeText(&out, 0)
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// Describe returns one line about a node.
func Describe(n Node) string {
	kind, details := newPrinter(n).describe(n)
	return (&entry{Kind: kind, Details: details}).line()
}

// entry is a node in words.
type entry struct {
	Kind    string   `json:"Node Type"`
	Details []string `json:"Details,omitempty"`
	Note    string   `json:"Note,omitempty"`
	Inputs  []*entry `json:"Plans,omitempty"`
}

func (p *printer) entry(n Node, note func(Node) string) *entry {
	e := &entry{}
	e.Kind, e.Details = p.describe(n)
	if note != nil {
		e.Note = note(n)
	}
	for _, input := range n.Inputs() {
		e.Inputs = append(e.Inputs, p.entry(input, note))
	}
	return e
}

var lineBreaks = strings.NewReplacer("\n", `\n`, "\r", `\r`)

func (e *entry) line() string {
	line := strings.TrimSpace(e.Kind + " " + strings.Join(e.Details, "; "))
	if e.Note != "" {
		line += "  " + e.Note
	}
	return lineBreaks.Replace(line)
}

func (e *entry) writeText(out *strings.Builder, depth int) {
	fmt.Fprintf(out, "%*s%s\n", 2*depth, "", e.line())
	for _, input := range e.Inputs {
		input.writeText(out, depth+1)
	}
}

var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func (e *entry) writeDot(out *strings.Builder, next *int) (id int) {
	id = *next
	*next++
	label := strings.Join(append([]string{e.Kind}, e.Details...), "\n") + "\n" + e.Note
	fmt.Fprintf(out, "  n%d [label=\"%s\"];\n", id, dotEscapes.Replace(strings.TrimSpace(label)))
	for _, input := range e.Inputs {
		fmt.Fprintf(out, "  n%d -> n%d;\n", input.writeDot(out, next), id)
	}
	return id
}
