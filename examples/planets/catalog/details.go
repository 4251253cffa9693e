package catalog

import (
	"context"
	"math"
)

// Details is a planet, and what follows from its size and its distance. The figures
// suppose a circular orbit round a star like the Sun.
type Details struct {
	Planet
	EarthRadii   float64 `json:"earthRadii"`   // Its radius, where Earth's is 1
	YearDays     float64 `json:"yearDays"`     // How long one orbit takes
	SpeedKMS     float64 `json:"speedKms"`     // Its speed along the orbit, in kilometres a second
	LightSeconds float64 `json:"lightSeconds"` // How long its star's light takes to arrive
	Sunlight     float64 `json:"sunlight"`     // How bright that light is, where Earth's is 1
}

const (
	earthRadiusKM     = 6371
	earthSpeedKMS     = 29.78
	lightSecondsPerAU = 499
)

// Details returns a planet with figures on its size, orbit and light.
func (s *Service) Details(ctx context.Context, ref Ref) (Details, error) {
	p, err := s.Get(ctx, ref)
	if err != nil {
		return Details{}, err
	}
	orbit := p.orbitAU()
	return Details{
		Planet:       p,
		EarthRadii:   p.RadiusKM / earthRadiusKM,
		YearDays:     p.yearDays(),
		SpeedKMS:     earthSpeedKMS / math.Sqrt(orbit),
		LightSeconds: lightSecondsPerAU * orbit,
		Sunlight:     1 / (orbit * orbit),
	}, nil
}

// orbitAU keeps a planet outside its star, and so every figure finite.
func (f Facts) orbitAU() float64 { return max(f.DistanceAU, starRadiusAU) }

// yearDays follows Kepler's third law.
func (f Facts) yearDays() float64 { return daysPerYear * math.Pow(f.orbitAU(), 1.5) }
