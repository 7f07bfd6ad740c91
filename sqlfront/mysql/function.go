package mysql

import (
	"fmt"
	"strconv"
	"strings"

	tidb "github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/mysql"
	"github.com/pingcap/tidb/pkg/parser/opcode"

	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/sqlfront/ast"
)

func (l lowerer) converted(how byte, v value) value {
	return map[byte]func(value) value{
		's': l.asText, 'c': l.asCount, 'b': l.asInteger, 'f': l.asDouble, 'd': l.asDate, 't': l.asDatetime, 'm': l.asMoment, 'k': l.asClock, 'p': l.asPattern,
	}[how](v)
}

func (l lowerer) errArguments(name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedFunction, "function %s does not take this many arguments", strings.ToUpper(name)).At(int(l.pos))
}

func (l lowerer) call(e *tidb.FuncCallExpr) value {
	name := e.FnName.L
	if e.Schema.O != "" { // one of the catalog's own
		return l.bind(&ast.Call{At: l.pos, Schema: e.Schema.O, Name: name, Args: exprsOf(mapped(l.exprs(e.Args), l.rounded))})
	} else if v, ok := l.dateSyntax(name, e.Args); ok {
		return v
	} else if name == "trim" && len(e.Args) > 1 {
		side := tidb.TrimBoth
		if len(e.Args) > 2 {
			side = e.Args[2].(*tidb.TrimDirectionExpr).Direction
		}
		return l.sql(fmt.Sprintf("mysql_trim($1, $2, %t, %t)", side != tidb.TrimTrailing, side != tidb.TrimLeading), mapped(l.exprs(e.Args[:2]), l.asText)...)
	} else if templates[name] == nil && arities[name] == [2]int{} {
		l.refuse("the function %s in the MySQL dialect", strings.ToUpper(strings.TrimSuffix(name, "_func")))
	}
	return l.apply(name, l.exprs(e.Args))
}

func (l lowerer) apply(name string, args []value) value {
	if (name == "substring" || name == "substr") && len(args) == 3 && isPositive(args[1]) && isPositive(args[2]) {
		return l.sql("substring($1, $2, $3)", l.asText(args[0]), l.asCount(args[1]), l.asCount(args[2]))
	}
	for _, t := range templates[name] {
		if len(t.converts) == len(args) {
			for i := range args {
				args[i] = l.converted(t.converts[i], args[i])
			}
			return l.sql(t.sql, args...)
		}
	}
	if templates[name] != nil {
		l.refuse("the function %s with %d arguments", strings.ToUpper(name), len(args))
	} else if arity := arities[name]; len(args) < arity[0] || len(args) > arity[1] {
		panic(l.errArguments(name))
	}
	return l.special(name, args)
}

func isPositive(v value) bool {
	n, ok := constantOf(v)
	return ok && n > 0
}

func constantOf(v value) (int, bool) {
	if v.literal == nil {
		return 0, false
	}
	n, err := strconv.ParseInt(v.literal.Text, 10, 32)
	return int(n), err == nil
}

// arities has the fewest and the most arguments of the functions whose result depends on their kinds, or that take any number.
var arities = map[string][2]int{
	"if": {3, 3}, "ifnull": {2, 2}, "nullif": {2, 2}, "isnull": {1, 1}, "coalesce": {1, many}, "greatest": {2, many}, "least": {2, many},
	"concat": {1, many}, "concat_ws": {2, many}, "field": {2, many}, "elt": {2, many}, "hex": {1, 1}, "format": {2, 2}, "str_to_date": {2, 2},
	"abs": {1, 1}, "mod": {2, 2}, "round": {1, 2}, "truncate": {2, 2}, "floor": {1, 1}, "ceil": {1, 1}, "ceiling": {1, 1},
	"grouping": {1, many}, "any_value": {1, 1}, "convert": {2, 2},
}

const many = 1000

func (l lowerer) special(name string, args []value) value {
	first, rest := args[0], args[1:]
	switch name {
	case "if":
		return l.cases([]value{l.asTruth(first)}, rest)
	case "ifnull", "coalesce":
		args = l.united(args)
		return oneOf(l.bind(&ast.Construct{At: l.pos, Name: "coalesce", Args: exprsOf(args)}), args...)
	case "nullif":
		first.Typed = l.Once(first.Typed)
		return l.cases([]value{l.sql("$1 = $2", l.comparable(first, rest[0])...)}, []value{l.sql("null"), first})
	case "isnull":
		return l.sql("$1 is null", first)
	case "greatest", "least":
		return l.extreme(name, args)
	case "concat":
		return l.concat(args)
	case "concat_ws":
		return l.bind(&ast.Call{At: l.pos, Name: name, Args: exprsOf(mapped(args, l.asText))})
	case "field", "elt":
		first.Typed = l.Once(first.Typed)
		var conditions, results []value
		for i, arg := range rest {
			if name == "elt" {
				conditions, results = append(conditions, l.sql("$1 = $2", l.asInteger(first), l.int(i+1))), append(results, l.asText(arg))
			} else {
				conditions, results = append(conditions, l.sql("$1 = $2", l.comparable(first, arg)...)), append(results, l.int(i+1))
			}
		}
		if name == "field" {
			results = append(results, l.int(0))
		}
		return l.cases(conditions, results)
	case "hex":
		if first.kind().isNumber() {
			return l.sql("upper(to_hex($1))", l.asInteger(first))
		}
		return l.sql("upper(encode(convert_to($1, 'UTF8'), 'hex'))", l.asText(first))
	case "format":
		return l.sql("mysql_format($1::numeric, $2)", l.asNumber(first), l.asCount(rest[0]))
	case "str_to_date":
		return l.parseDate(l.asText(first), rest[0])
	case "abs":
		return like(l.sql("abs($1)", l.operand(first)), first)
	case "mod":
		return l.arithmetic(opcode.Mod, l.operand(first), l.operand(rest[0]))
	case "grouping":
		return l.bind(&ast.Construct{At: l.pos, Name: name, Args: exprsOf(mapped(args, l.rounded))})
	case "any_value":
		return like(l.sql("any_value($1)", first), first)
	case "convert":
		refuseIf(!strings.HasPrefix(rest[0].literal.Text, "utf8"), "a character set other than utf8mb4")
		return l.asText(first)
	}
	return l.round(name, l.operand(first), append(rest, l.int(0))[0])
}

// concat is NULL if any argument is. It joins halves, so that many arguments do not nest deeply.
func (l lowerer) concat(args []value) value {
	if len(args) == 1 {
		return l.asText(args[0])
	}
	return l.sql("$1 || $2", l.concat(args[:len(args)/2]), l.concat(args[len(args)/2:]))
}

// extreme is NULL if any argument is.
func (l lowerer) extreme(name string, args []value) value {
	most, numbers, texts := kindsOf(args)
	refuseIf(numbers && texts, strings.ToUpper(name)+" of both numbers and strings")
	var present []value
	for i, arg := range args {
		if most.isDate() {
			arg = l.asMoment(arg)
		} else if most.isNumber() {
			arg = l.asNumber(arg)
		}
		arg.Typed = l.Once(arg.Typed)
		args[i], present = arg, append(present, l.sql("$1 is not null", arg))
	}
	chosen := l.bind(&ast.Construct{At: l.pos, Name: name, Args: exprsOf(args)})
	return oneOf(l.sql("case when $1 then $2 end", l.bind(&ast.Logic{At: l.pos, Op: "AND", Args: exprsOf(present)}), chosen), args...)
}

func (l lowerer) round(name string, v, digits value) value {
	n, constant := constantOf(digits)
	toWhole := name != "round" && name != "truncate"
	if name == "truncate" {
		name = "trunc"
	}
	switch k := v.kind(); {
	case k == integer && constant && n >= 0:
		return v
	case k == integer:
		return l.sql(name+"($1::numeric, $2)::int8", v, l.asCount(digits))
	case k == double && toWhole, k == untyped:
		return l.sql(name+"($1::float8)", v)
	case k == double:
		return l.sql(fmt.Sprintf("mysql_round($1, $2, %t)", name == "trunc"), v, l.asCount(digits))
	case toWhole:
		return scaled(l.sql(name+"($1)", v), 0, false)
	case constant:
		return scaled(l.sql(name+"($1, $2)", v, l.int(min(n, maxScale))), max(min(n, maxScale), 0), false)
	}
	return scaled(l.sql(name+"($1, $2)", v, l.asCount(digits)), v.Scale, true)
}

func (l lowerer) cast(e *tidb.FuncCastExpr) value {
	v, to := l.expr(e.Expr), e.Tp
	switch to.GetType() {
	case mysql.TypeLonglong:
		if v = l.asInteger(v); mysql.HasUnsignedFlag(to.GetFlag()) {
			return l.unsigned(v)
		}
		return v
	case mysql.TypeNewDecimal:
		precision, scale := max(to.GetFlen(), 1), max(to.GetDecimal(), 0)
		if v.kind() == text { // not by way of a double
			v = l.sql("mysql_decimal($1)", v)
		}
		return scaled(l.sql("mysql_fit($1::numeric, $2, $3)", l.asNumber(v), l.int(precision), l.int(scale)), scale, false)
	case mysql.TypeDouble:
		return l.asDouble(v)
	case mysql.TypeFloat:
		return l.sql("$1::float4", l.asNumber(v))
	case mysql.TypeDate:
		return l.asDate(v)
	case mysql.TypeDatetime:
		return l.sql("date_bin(interval '1 s' / 10 ^ $2, $1, '0001-01-01')", l.asDatetime(v), l.int(max(to.GetDecimal(), 0)))
	case mysql.TypeDuration:
		return l.sql("date_bin(interval '1 s' / 10 ^ $2, date '2000-01-01' + $1, '2000-01-01')::time", l.asClock(v), l.int(max(to.GetDecimal(), 0)))
	case mysql.TypeVarString, mysql.TypeString:
		if !strings.HasPrefix(to.GetCharset(), "utf8") {
			l.refuse("a cast to the character set %s", to.GetCharset())
		} else if to.GetFlen() >= 0 {
			return l.sql("left($1, $2)", l.asText(v), l.int(to.GetFlen()))
		}
		return l.asText(v)
	}
	return l.refuse("a cast to %s", strings.ToUpper(to.CompactStr()))
}
