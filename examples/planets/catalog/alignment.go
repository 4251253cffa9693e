package catalog

import (
	"context"
	"math"
	"slices"
)

// Span is how far into the future to look.
type Span struct {
	Years int `json:"years" validate:"min=1,max=100000000"` // How many years to search. A million take about a minute
}

// Alignment is a day on which the planets stand close together.
type Alignment struct {
	Year       int     `json:"year"`       // Whole years from today
	Day        int     `json:"day"`        // Further days, from 0 to 364
	ArcDegrees float64 `json:"arcDegrees"` // The narrowest arc that holds every planet, as seen from their star
}

const (
	daysPerYear  = 365
	starRadiusAU = 0.00465 // no orbit is smaller
)

// Align supposes that the planets stand in a line today, on circular orbits round the
// Sun. Starting a year from now, it tries every day of the span, and returns the one
// on which they come closest to a line again. It calls report about a hundred times.
func (s *Service) Align(ctx context.Context, span Span, report func(yearsDone int)) (Alignment, error) {
	planets, err := s.query(ctx, `ORDER BY id`)
	if err != nil {
		return Alignment{}, err
	}
	periods := make([]float64, len(planets)) // in days
	for i, p := range planets {
		periods[i] = p.yearDays()
	}

	best := Alignment{ArcDegrees: math.Inf(1)}
	positions := make([]float64, len(planets))
	yearsPerReport := max(span.Years/100, 1)
	for done := range span.Years {
		if err := ctx.Err(); err != nil {
			return Alignment{}, err
		}
		if done%yearsPerReport == 0 {
			report(done)
		}
		year := done + 1
		for day := range daysPerYear {
			for i, period := range periods {
				turns := (float64(year)*daysPerYear + float64(day)) / period
				positions[i] = turns - math.Floor(turns)
			}
			if arc := 360 * narrowestArc(positions); arc < best.ArcDegrees {
				best = Alignment{Year: year, Day: day, ArcDegrees: arc}
			}
		}
	}
	return best, nil
}

// narrowestArc returns the part of a circle that is left when its widest empty gap is
// taken away. Positions, like the result, are in turns: from 0 to 1. It sorts them.
func narrowestArc(positions []float64) float64 {
	if len(positions) == 0 {
		return 0
	}
	slices.Sort(positions)
	widestGap := 0.0
	previous := positions[len(positions)-1] - 1 // the last one, a turn earlier
	for _, position := range positions {
		widestGap = max(widestGap, position-previous)
		previous = position
	}
	return 1 - widestGap
}
