package parquet

import (
	"encoding/binary"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ursusd/ursusd/internal/vector"
)

func TestTextIsValidOnlyIfEachStringIs(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	text, valid := strings.Repeat("aé€b😀cd", 40), 0
	for round := range 20_000 {
		var views []vector.View
		var data []byte
		want, prefix := true, 4*(round%2)
		// Each string goes on where the last one ended, which may be within a character.
		for at := 0; len(views) < 3; {
			s := text[at:][:r.IntN(160)]
			data = append(append(data, binary.LittleEndian.AppendUint32(nil, uint32(len(s)))[:prefix]...), s...)
			views, want, at = append(views, vector.MakeView([]byte(s), 0, 0)), want && utf8.ValidString(s), at+len(s)
		}
		if valid += int(vector.Bit(want)); allUTF8(views, data, prefix) != want {
			t.Fatalf("%q with prefixes of %d bytes: want %t", data, prefix, want)
		}
	}
	if valid < 1000 {
		t.Errorf("only %d rounds were valid", valid)
	}
}
