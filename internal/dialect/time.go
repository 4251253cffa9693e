package dialect

import (
	"reflect"
	"strings"
	"time"
)

// A TimeFormat is the way in which a framework reads a time.Time from a parameter.
type TimeFormat struct {
	Layout string // that of package time, or one of unixUnits; "" for RFC 3339
	Zone   string // for a layout that has none
}

// unixUnit is a count of time since 1970.
type unixUnit struct {
	name   string
	toTime func(int64) time.Time
	count  func(time.Time) int64
}

var unixUnits = map[string]unixUnit{
	"unix":      {"seconds", func(n int64) time.Time { return time.Unix(n, 0) }, time.Time.Unix},
	"unixmilli": {"milliseconds", time.UnixMilli, time.Time.UnixMilli},
	"unixmicro": {"microseconds", time.UnixMicro, time.Time.UnixMicro},
	"unixnano":  {"nanoseconds", func(n int64) time.Time { return time.Unix(0, n) }, time.Time.UnixNano},
}

// Conversion returns how a time travels in this format. It is nil where that is
// the usual way, and beside an error, which says that the zone is unknown.
func (f TimeFormat) Conversion() (*Conversion, error) {
	if f.Layout == "" || f.Layout == time.RFC3339 || f.Layout == time.RFC3339Nano {
		return nil, nil
	}
	if unit, ok := unixUnits[strings.ToLower(f.Layout)]; ok {
		conversion := timeAs(unit.count, func(n int64) (time.Time, error) { return unit.toTime(n), nil })
		conversion.Note = "Unix time in " + unit.name
		return conversion, nil
	}

	zone, err := time.LoadLocation(f.Zone)
	if err != nil {
		return nil, err
	}
	format := func(t time.Time) string { return t.In(zone).Format(f.Layout) }
	conversion := timeAs(format, func(text string) (time.Time, error) {
		if t, err := time.ParseInLocation(f.Layout, text, zone); err == nil {
			return t, nil
		}
		return time.Parse(time.RFC3339, text) // what the field takes with no dialect
	})
	if f.Layout == time.DateOnly {
		conversion.Format = "date"
	}
	// The day is past 12 and the hour past noon, so that no part can be taken for another.
	conversion.Note = "a time written like " + format(time.Date(2025, time.December, 31, 23, 59, 58, 0, zone))
	if zone != time.Local {
		conversion.Note += ", in " + zone.String()
	}
	return conversion, nil
}

// timeAs returns the conversion of a time.Time to Wire.
func timeAs[Wire any](encode func(time.Time) Wire, decode func(Wire) (time.Time, error)) *Conversion {
	return &Conversion{
		Wire: reflect.TypeFor[Wire](),
		Encode: func(from reflect.Value) (reflect.Value, error) {
			return reflect.ValueOf(encode(from.Interface().(time.Time))), nil
		},
		Decode: func(wire reflect.Value) (reflect.Value, error) {
			t, err := decode(wire.Interface().(Wire))
			return reflect.ValueOf(t), err
		},
	}
}
