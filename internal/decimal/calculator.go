package decimal

// Calculator evaluates a formula and keeps its first error, to be checked at the end.
type Calculator struct{ Err error }

// Do returns op(d, e).
func (c *Calculator) Do(op func(d, e Decimal) (Decimal, error), d, e Decimal) Decimal {
	result, err := op(d, e)
	if c.Err == nil {
		c.Err = err
	}
	return result
}

// Add returns d+e.
func (c *Calculator) Add(d, e Decimal) Decimal { return c.Do(Decimal.Add, d, e) }

// Sub returns d-e.
func (c *Calculator) Sub(d, e Decimal) Decimal { return c.Do(Decimal.Sub, d, e) }

// Mul returns d*e.
func (c *Calculator) Mul(d, e Decimal) Decimal { return c.Do(Decimal.Mul, d, e) }

// Div returns d/e.
func (c *Calculator) Div(d, e Decimal) Decimal { return c.Do(Decimal.Div, d, e) }
