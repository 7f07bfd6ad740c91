package number

import (
	"math"

	"github.com/ursusd/ursusd/internal/builtin/def"
	"github.com/ursusd/ursusd/internal/libm"
	"github.com/ursusd/ursusd/internal/vector"
)

const radiansPerDegree = math.Pi / 180

func init() {
	def.Scalar("pi() float8 total", "The constant π.", def.Rows(func(*def.Row) (float64, error) { return math.Pi, nil }))
	def.Scalar("degrees(float8) float8", "Converts radians to degrees.", def.Try1(func(x float64) (float64, error) {
		return x / radiansPerDegree, checkFloat(x/radiansPerDegree, math.IsInf(x, 0), x == 0)
	}))
	def.Scalar("radians(float8) float8", "Converts degrees to radians.", def.Try1(func(x float64) (float64, error) {
		return x * radiansPerDegree, checkFloat(x*radiansPerDegree, true, x == 0)
	}))
	for _, f := range []struct {
		name, doc string
		radians   libm.Unary
		degrees   func(float64) float64
	}{
		{"sin", "The sine", libm.Sin, sind},
		{"cos", "The cosine", libm.Cos, cosd},
		{"tan", "The tangent", libm.Tan, func(x float64) float64 { return exactRatio(sind, cosd, x) }},
		{"asin", "The inverse sine", libm.Asin, func(x float64) float64 { return math.Copysign(asinQuadrant(math.Abs(x)), x) }},
		{"acos", "The inverse cosine", libm.Acos, acosd},
		{"atan", "The inverse tangent", libm.Atan, func(x float64) float64 { return atanDegrees(libm.Atan.Of(x)) }},
	} {
		def.Scalar(f.name+"(float8) float8", f.doc+", in radians.", transcendental(f.radians, checkDomain))
		def.Scalar(f.name+"d(float8) float8", f.doc+", in degrees.", inDomain(f.degrees))
	}
	def.Scalar("cot(float8) float8", "The cotangent, in radians.", inDomain(func(x float64) float64 { return 1 / libm.Tan.Of(x) }))
	def.Scalar("cotd(float8) float8", "The cotangent, in degrees.", inDomain(func(x float64) float64 { return exactRatio(cosd, sind, x) }))
	def.Scalar("atan2(float8, float8) float8 total", "The inverse tangent of y/x, in radians.", def.Kernel(atan2))
	def.Scalar("atan2d(float8, float8) float8 total", "The inverse tangent of y/x, in degrees.",
		def.Kernel(func(out *vector.Vector, args []*vector.Vector, n int) error {
			err := atan2(out, args, n)
			for i, angle := range floats(out) {
				floats(out)[i] = atanDegrees(angle)
			}
			return err
		}))
	def.Scalar("sinh(float8) float8 total", "The hyperbolic sine.", transcendental(libm.Sinh, nil))
	def.Scalar("cosh(float8) float8 total", "The hyperbolic cosine.", transcendental(libm.Cosh, nil))
	def.Scalar("tanh(float8) float8 total", "The hyperbolic tangent.", transcendental(libm.Tanh, nil))
	def.Scalar("asinh(float8) float8 total", "The inverse hyperbolic sine.", transcendental(libm.Asinh, nil))
	def.Scalar("acosh(float8) float8", "The inverse hyperbolic cosine.", transcendental(libm.Acosh, checkDomain))
	def.Scalar("atanh(float8) float8", "The inverse hyperbolic tangent.", transcendental(libm.Atanh, checkDomain))
}

func checkDomain(x, result float64) error {
	if math.IsNaN(result) && !math.IsNaN(x) {
		return errInputRange
	}
	return nil
}

func inDomain(f func(float64) float64) def.Body {
	return def.Try1(func(x float64) (float64, error) {
		result := f(x)
		return result, checkDomain(x, result)
	})
}

func atan2(out *vector.Vector, args []*vector.Vector, n int) error {
	libm.Atan2.Map(out.ResetFloats(n), floats(args[0]), floats(args[1]))
	return nil
}

// The functions in degrees are scaled by these, so that they are exact at 30, 45, 60 and 90.
var (
	sin30     = libm.Sin.Of(radians(30))
	versine60 = 1 - libm.Cos.Of(radians(60))
	asinHalf  = libm.Asin.Of(0.5)
	acosHalf  = libm.Acos.Of(0.5)
	atanOne   = libm.Atan.Of(1)
)

func radians(degrees float64) float64 { return degrees * radiansPerDegree }

func sinUpTo30(x float64) float64 { return libm.Sin.Of(radians(x)) / sin30 / 2 }
func cosUpTo60(x float64) float64 { return 1 - (1-libm.Cos.Of(radians(x)))/versine60/2 }

// firstQuadrant reflects an angle into [0, 90], and gives the signs of its sine and cosine.
func firstQuadrant(x float64) (angle, sinSign, cosSign float64) {
	angle, sinSign, cosSign = math.Mod(x, 360), 1, 1
	if angle < 0 {
		angle, sinSign = -angle, -1
	}
	if angle > 180 {
		angle, sinSign = 360-angle, -sinSign
	}
	if angle > 90 {
		angle, cosSign = 180-angle, -1
	}
	return angle, sinSign, cosSign
}

func sind(x float64) float64 {
	angle, sign, _ := firstQuadrant(x)
	if angle <= 30 {
		return sign * sinUpTo30(angle)
	}
	return sign * cosUpTo60(90-angle)
}

func cosd(x float64) float64 {
	angle, _, sign := firstQuadrant(x)
	if angle <= 60 {
		return sign * cosUpTo60(angle)
	}
	return sign * sinUpTo30(90-angle)
}

// exactRatio is f/g, scaled to be 1 at 45 degrees, and never negative zero.
func exactRatio(f, g func(float64) float64, x float64) float64 {
	if ratio := f(x) / g(x) / (f(45) / g(45)); ratio != 0 {
		return ratio
	}
	return 0
}

func asinQuadrant(x float64) float64 {
	if x <= 0.5 {
		return libm.Asin.Of(x) / asinHalf * 30
	}
	return 90 - acosd(x)
}

func acosd(x float64) float64 {
	switch {
	case x < 0:
		return 90 + asinQuadrant(-x)
	case x <= 0.5:
		return 90 - asinQuadrant(x)
	}
	return libm.Acos.Of(x) / acosHalf * 60
}

func atanDegrees(angle float64) float64 { return angle / atanOne * 45 }
