package system

import (
	secure "crypto/rand"
	"encoding/binary"
	"math"
	"math/big"
	"math/rand/v2"

	"github.com/ursusd/ursusd/internal/builtin/def"
	"github.com/ursusd/ursusd/internal/datetime"
	"github.com/ursusd/ursusd/internal/decimal"
	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

func init() {
	def.Scalar("random() float8 volatile", "A random number from 0 up to 1.", def.Kernel(func(out *vector.Vector, _ []*vector.Vector, n int) error {
		for values, i := out.ResetFloats(n), 0; i < n; i++ {
			values[i] = rand.Float64()
		}
		return nil
	}))
	const docBetween = "A random number between two bounds, which it may equal."
	def.Scalar("random(min T, max T) T volatile for int4 int8", docBetween, def.Try2(randomInt))
	def.Scalar("random(min numeric, max numeric) numeric volatile", docBetween, def.Try2(randomNumeric))
	def.Scalar("random_normal(mean float8 = 0, stddev float8 = 1) float8 volatile", "A random number from a normal distribution.",
		def.Pure2(func(mean, stddev float64) float64 { return rand.NormFloat64()*stddev + mean }))

	def.Scalar("gen_random_uuid() uuid volatile", "A random UUID, of version 4.", def.Bind(randomUUIDs))
	def.Scalar("uuid_extract_version(uuid) int2 total", "The version of a standard UUID.", def.Try1(uuidVersion))
	def.Scalar("uuid_extract_timestamp(uuid) timestamptz total", "The time in a UUID of version 1.", def.Try1(uuidTime))
}

var errBounds = pgerr.New(pgerr.InvalidParameterValue, "lower bound must be less than or equal to upper bound")

func randomInt(lo, hi int64) (int64, error) {
	switch span := uint64(hi - lo); {
	case lo > hi:
		return 0, errBounds
	case span == math.MaxUint64:
		return int64(rand.Uint64()), nil
	default:
		return lo + int64(rand.Uint64N(span+1)), nil
	}
}

func randomNumeric(lo, hi decimal.Decimal) (decimal.Decimal, error) {
	for i, bound := range []decimal.Decimal{lo, hi} {
		switch which := [...]string{"lower", "upper"}[i]; {
		case bound.IsInf():
			return lo, pgerr.New(pgerr.InvalidParameterValue, "%s bound cannot be infinity", which)
		case bound.Form() == decimal.NaN:
			return lo, pgerr.New(pgerr.InvalidParameterValue, "%s bound cannot be NaN", which)
		}
	}
	span, err := hi.Sub(lo)
	if err != nil || span.Sign() < 0 {
		return lo, errBounds
	}
	offset, err := secure.Int(secure.Reader, new(big.Int).Add(span.Big(), big.NewInt(1)))
	if err != nil {
		return lo, err
	}
	return lo.Add(decimal.FromBig(offset, span.Scale()))
}

// Where a UUID keeps its version and its variant.
const (
	versionByte     = 6
	variantByte     = 8
	standardVariant = 0b10
)

func randomUUIDs(fn.Site) def.Body {
	var seed [32]byte
	_, _ = secure.Read(seed[:]) // it never fails
	source := rand.NewChaCha8(seed)
	return def.Rows(func(*def.Row) (decimal.Int128, error) {
		id := types.UUIDBytes(decimal.Int128{Lo: source.Uint64(), Hi: int64(source.Uint64())})
		id[versionByte], id[variantByte] = id[versionByte]&0x0f|4<<4, id[variantByte]&0x3f|standardVariant<<6
		return types.UUIDWide(id), nil
	})
}

func uuidVersion(wide decimal.Int128) (int64, error) {
	id := types.UUIDBytes(wide)
	if id[variantByte]>>6 != standardVariant {
		return 0, def.ErrNull
	}
	return int64(id[versionByte] >> 4), nil
}

// uuidTime reads tenths of a microsecond since the Gregorian calendar began.
func uuidTime(wide decimal.Int128) (int64, error) {
	if version, _ := uuidVersion(wide); version != 1 {
		return 0, def.ErrNull
	}
	id := types.UUIDBytes(wide)
	low, middle, high := binary.BigEndian.Uint32(id[:]), binary.BigEndian.Uint16(id[4:]), binary.BigEndian.Uint16(id[versionByte:])&0x0fff
	return (int64(high)<<48|int64(middle)<<32|int64(low))/10 + datetime.DateOf(1582, 10, 15)*datetime.Day, nil
}
