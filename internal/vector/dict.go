package vector

// SetDict turns v's integers into codes for the strings of dict, which must never change again.
func (v *Vector) SetDict(dict *Vector) {
	v.Dict, v.Min, v.Max = dict, 0, int64(dict.n-1)
}

// DictMeter decides when to do some work once for each entry of a dictionary,
// instead of once for each row: when the rows seen have cost a good part of that.
type DictMeter struct {
	dict *Vector
	rows int
}

// Observe counts the rows of v. It reports whether to work on v's dictionary,
// and whether that is so for the first time.
func (m *DictMeter) Observe(v *Vector) (worthwhile, first bool) {
	if v.Dict == nil {
		return false, false
	}
	if v.Dict != m.dict {
		*m = DictMeter{dict: v.Dict}
	}
	before := m.rows
	m.rows += v.n
	threshold := v.Dict.n/2 + 1
	return m.rows >= threshold, m.rows >= threshold && before < threshold
}
