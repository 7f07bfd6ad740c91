package datetime

// AddMonths moves a date by months, stopping at the end of a shorter month.
func AddMonths(date int64, months int) int64 {
	year, month, day := Civil(date)
	total := int64(year*12 + month - 1 + months)
	year = int(FloorDiv(total, 12))
	month = int(total) - year*12 + 1
	return DateOf(year, month, min(day, DaysIn(year, month)))
}

// Add returns ts+v. Months and days are counted on z's clocks, and time as it
// elapses. For a timestamp without time zone, z is UTC.
func (z *Zone) Add(ts int64, v Interval) (int64, error) {
	if inf := v.Inf(); inf != 0 {
		result := infiniteInterval(inf).Micros
		if IsInf(ts) && ts != result {
			return 0, ErrTimestampRange
		}
		return result, nil
	}
	if IsInf(ts) {
		return ts, nil
	}
	var err error
	if v.Months != 0 {
		date, clock := Split(z.Local(ts))
		if ts, err = z.Join(AddMonths(date, int(v.Months)), clock); err != nil {
			return 0, err
		}
	}
	if v.Days != 0 {
		date, clock := Split(z.Local(ts))
		if ts, err = z.Join(date+int64(v.Days), clock); err != nil {
			return 0, err
		}
	}
	return Shift(ts, v.Micros)
}

// Sub returns ts-v.
func (z *Zone) Sub(ts int64, v Interval) (int64, error) {
	v, err := v.Neg()
	if err != nil {
		return 0, err
	}
	return z.Add(ts, v)
}

// Between returns a-b in days and time.
func Between(a, b int64) (Interval, error) {
	if IsInf(a) || IsInf(b) {
		return infiniteDifference(a, b)
	}
	micros := a - b
	if (a^b)&(a^micros) < 0 {
		return Interval{}, ErrIntervalRange
	}
	return Interval{Days: int32(micros / Day), Micros: micros % Day}, nil
}

func infiniteDifference(a, b int64) (Interval, error) {
	switch {
	case a == b:
		return Interval{}, ErrIntervalRange
	case a < b:
		return IntervalNegInf, nil
	}
	return IntervalInf, nil
}

// Age returns a-b field by field, in months, days and time on z's clocks.
func (z *Zone) Age(a, b int64) (Interval, error) {
	if IsInf(a) || IsInf(b) {
		return infiniteDifference(a, b)
	}
	sign := int64(1)
	if a < b {
		a, b, sign = b, a, -1
	}
	lateDate, lateClock := Split(z.Local(a))
	earlyDate, earlyClock := Split(z.Local(b))
	lateYear, lateMonth, lateDay := Civil(lateDate)
	year, month, day := Civil(earlyDate)
	months, days, micros := (lateYear-year)*12+lateMonth-month, lateDay-day, lateClock-earlyClock
	if micros < 0 {
		days, micros = days-1, micros+Day
	}
	for days < 0 {
		months, days = months-1, days+DaysIn(year, month)
	}
	return NewInterval(sign*int64(months), sign*int64(days), sign*micros)
}

// WrapClock reduces microseconds to a time of day.
func WrapClock(micros int64) int64 { return micros - FloorDiv(micros, Day)*Day }
