package eval

import "github.com/ursusd/ursusd/internal/vector"

// boolean turns a condition's masks into a vector.
type boolean struct {
	condition condition
	all       vector.Bitmap
	out       vector.Vector
}

func (n *boolean) eval(b *vector.Batch) (*vector.Vector, error) {
	n.all = n.all.Filled(b.Rows)
	trues, nulls, err := n.condition.test(b, n.all)
	if err != nil {
		return nil, err
	}
	n.out.SetMask(trues, b.Rows)
	n.out.AddNulls(nulls)
	return &n.out, nil
}

// truth turns a boolean vector into masks.
type truth struct {
	arg   value
	trues vector.Bitmap
}

func (n *truth) test(b *vector.Batch, _ vector.Bitmap) (trues, nulls vector.Bitmap, err error) {
	v, err := n.arg.eval(b)
	if err != nil {
		return nil, nil, err
	}
	n.trues = v.Trues(n.trues)
	return n.trues, v.Nulls, nil
}

type nullTest struct {
	arg   value
	trues vector.Bitmap
}

func (n *nullTest) test(b *vector.Batch, _ vector.Bitmap) (trues, nulls vector.Bitmap, err error) {
	v, err := n.arg.eval(b)
	if err != nil {
		return nil, nil, err
	}
	n.trues = n.trues.Zeroed(b.Rows)
	n.trues.Or(v.Nulls)
	return n.trues, nil, nil
}

type negation struct{ term condition }

func (n *negation) test(b *vector.Batch, active vector.Bitmap) (trues, nulls vector.Bitmap, err error) {
	if trues, nulls, err = n.term.test(b, active); err == nil {
		negate(trues, nulls, b.Rows)
	}
	return trues, nulls, err
}

// negate turns the mask of the true rows into that of the false ones.
func negate(trues, nulls vector.Bitmap, n int) {
	trues.Not(n)
	trues.AndNot(nulls)
}

// junction is AND or OR. A term runs only on the rows that are still undecided.
type junction struct {
	decisive         bool // the value that settles the result
	terms            []condition
	undecided, nulls vector.Bitmap
}

func (n *junction) test(b *vector.Batch, active vector.Bitmap) (trues, nulls vector.Bitmap, err error) {
	n.undecided, n.nulls = n.undecided.Copy(active), n.nulls.Zeroed(b.Rows)
	for _, term := range n.terms {
		decided, unknown, err := term.test(b, n.undecided)
		if err != nil {
			return nil, nil, err
		}
		if !n.decisive {
			negate(decided, unknown, b.Rows)
		}
		n.undecided.AndNot(decided)
		n.nulls.Or(unknown)
		if !n.undecided.Any() {
			break
		}
	}
	n.nulls.And(n.undecided)
	if n.decisive {
		n.undecided.Not(b.Rows)
	} else {
		n.undecided.AndNot(n.nulls)
	}
	return n.undecided, n.nulls, nil
}
