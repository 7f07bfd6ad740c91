// Package libm calls the C library's transcendental functions.
//
// PostgreSQL's answers are theirs. Go's own often differ in the last digit, and
// users see it: Go's log10(1000) is 2.9999999999999996. Each call covers a
// whole slice, so the cost of crossing into C is paid once a batch.
package libm

/*
#cgo LDFLAGS: -lm
#cgo noescape map1
#cgo nocallback map1
#cgo noescape map2
#cgo nocallback map2
#include <math.h>
#include <stddef.h>

// In the order of the Go constants.
static double (*const unary[])(double) = {
	exp, log, log10, cbrt, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh, erf, erfc,
};
static double (*const binary[])(double, double) = {pow, atan2};

static void map1(int f, double *out, const double *x, size_t n) {
	for (size_t i = 0; i < n; i++) out[i] = unary[f](x[i]);
}

static void map2(int f, double *out, const double *x, const double *y, size_t n) {
	for (size_t i = 0; i < n; i++) out[i] = binary[f](x[i], y[i]);
}
*/
import "C"

import "unsafe"

// Unary is a function of one argument.
type Unary int

// The functions of one argument.
const (
	Exp Unary = iota
	Log
	Log10
	Cbrt
	Sin
	Cos
	Tan
	Asin
	Acos
	Atan
	Sinh
	Cosh
	Tanh
	Asinh
	Acosh
	Atanh
	Erf
	Erfc
)

// Binary is a function of two arguments.
type Binary int

// The functions of two arguments.
const (
	Pow Binary = iota
	Atan2
)

func first(s []float64) *C.double { return (*C.double)(unsafe.SliceData(s)) }

// Map sets out[i] to f(x[i]).
func (f Unary) Map(out, x []float64) {
	C.map1(C.int(f), first(out[:len(x)]), first(x), C.size_t(len(x)))
}

// Of returns f(x).
func (f Unary) Of(x float64) float64 {
	one := []float64{x}
	f.Map(one, one)
	return one[0]
}

// Map sets out[i] to f(x[i], y[i]).
func (f Binary) Map(out, x, y []float64) {
	C.map2(C.int(f), first(out[:len(x)]), first(x), first(y[:len(x)]), C.size_t(len(x)))
}
