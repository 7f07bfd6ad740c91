package functions

import (
	"testing"

	"github.com/ursusd/ursusd/internal/codec"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

// mutate replaces a short stretch of one value by a stretch of another.
func (s *session) mutate(values []string) string {
	stretch := func() (before, inside, after []rune) {
		text := []rune(s.pick(values))
		from := s.random.IntN(len(text) + 1)
		to := min(from+s.random.IntN(4), len(text))
		return text[:from], text[from:to], text[to:]
	}
	before, _, after := stretch()
	_, inside, _ := stretch()
	return string(before) + string(inside) + string(after)
}

func (s *session) testInput(t *testing.T) {
	for _, input := range s.sampled() {
		s.reseed(input)
		for n, reports := 0, 0; n < 4**draws && reports < 10; n++ {
			text := s.mutate(s.values[input.Info().Name])
			value, err := codec.Input(input, text, s.env)
			got := outcome(codec.Format(input, value, s.env))
			if err != nil {
				got = failure(err)
			}
			// Text with several faults may be refused for any of them.
			want, _ := s.ask("select $1", []types.Type{input}, [][]byte{append([]byte{}, text...)}, textFormat)
			if got != want && (!got.failed() || !want.failed()) {
				t.Errorf("%s %q: got %.200q, want %.200q", input, text, got, want)
				reports++
			}
		}
	}
}

func (s *session) testBinary(t *testing.T) {
	for _, sent := range s.sampled() {
		for _, text := range s.values[sent.Info().Name] {
			var v vector.Vector
			value := must(codec.Input(sent, text, s.env))
			v.SetValues(sent.Class(), value)
			want, _ := s.ask("select $1", []types.Type{sent}, [][]byte{append([]byte{}, text...)}, binaryFormat)
			if got := codec.BinaryEncoder(sent, s.env)(nil, &v, 0); outcome(got) != want && text != "NaN" { // any NaN will do
				t.Errorf("%s %q: sent %x, want %x", sent, text, got, want)
			}
			received, err := codec.Receive(sent, []byte(want), s.env)
			if got := codec.Format(sent, received, s.env); err != nil || got != codec.Format(sent, value, s.env) {
				t.Errorf("%s %q: received %s, %v", sent, text, got, err)
			}
		}
	}
}
