package fn

import (
	"sync"

	"github.com/ursusd/ursusd/internal/types"
)

// CastContext says where a cast may be applied. Each allows the casts of those before it.
type CastContext uint8

// The contexts.
const (
	Implicit   CastContext = iota // anywhere
	Assignment                    // when storing into a column
	Explicit                      // only when written
)

// CastRule derives the casts of a whole family, such as those between arrays.
// It returns nil for types outside the family.
type CastRule func(from, to types.Type) (*Scalar, CastContext)

// ModCastRule is a CastRule for the casts that apply a type's modifier.
type ModCastRule func(t types.Type, explicit bool) *Scalar

type castKey struct{ from, to types.OID }

type modCastKey struct {
	oid      types.OID
	explicit bool
}

type castEntry struct {
	cast    *Scalar
	context CastContext
}

var (
	castRules    []CastRule
	modCastRules []ModCastRule
	// casts also remembers what the rules derive, because expressions compare
	// functions by address.
	casts sync.Map
)

// RegisterCast declares the conversion from cast.Args[0] to cast.Result.
func RegisterCast(context CastContext, cast *Scalar) {
	casts.Store(castKey{cast.Args[0].OID, cast.Result.OID}, castEntry{asCast(cast), context})
}

// RegisterCastRule declares a rule for the pairs of types that have no cast of their own.
func RegisterCastRule(rule CastRule) { castRules = append(castRules, rule) }

// RegisterModCastRule declares how modifiers are applied.
func RegisterModCastRule(rule ModCastRule) { modCastRules = append(modCastRules, rule) }

func asCast(cast *Scalar) *Scalar {
	if cast != nil {
		cast.Cast = true
		if cast.Name == "" {
			cast.Name = cast.Result.Info().Name
		}
	}
	return cast
}

// FindCast returns the conversion between two types, if context c allows one.
// Call it with the result type to.Bare().
func FindCast(from, to types.Type, c CastContext) (*Scalar, bool) {
	key := castKey{from.OID, to.OID}
	found, ok := casts.Load(key)
	if !ok {
		found, _ = casts.LoadOrStore(key, deriveCast(unshaped(from), unshaped(to)))
	}
	if entry := found.(castEntry); entry.cast != nil && entry.context <= c {
		return entry.cast, true
	}
	return nil, false
}

func unshaped(t types.Type) types.Type { return types.Type{OID: t.OID, Mod: types.NoMod} }

func deriveCast(from, to types.Type) castEntry {
	if from.Is(to) {
		return castEntry{Relabel(from, to), Implicit}
	}
	for _, rule := range castRules {
		if cast, context := rule(from, to); cast != nil {
			return castEntry{asCast(cast), context}
		}
	}
	return castEntry{}
}

// FindModCast returns the function that applies the modifier of its call's
// result type, or nil if to has no modifier. An explicit cast truncates a
// string where any other raises an error.
func FindModCast(to types.Type, c CastContext) *Scalar {
	if to.Mod == types.NoMod {
		return nil
	}
	key := modCastKey{to.OID, c == Explicit}
	found, ok := casts.Load(key)
	if !ok {
		var cast *Scalar
		for _, rule := range modCastRules {
			if cast = asCast(rule(unshaped(to), key.explicit)); cast != nil {
				break
			}
		}
		found, _ = casts.LoadOrStore(key, cast)
	}
	return found.(*Scalar)
}
