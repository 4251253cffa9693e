package catalog

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Query selects a page of planets.
type Query struct {
	Kind   string `json:"kind,omitempty" validate:"omitempty,oneof=terrestrial gas ice dwarf"`
	Limit  int    `json:"limit,omitempty" validate:"omitempty,min=1,max=100" jsonschema:"default=20"`
	Cursor string `json:"cursor,omitempty"` // The nextCursor of the page before
}

// Page is some planets, in the order of their IDs.
type Page struct {
	Planets    []Planet `json:"planets"`
	NextCursor string   `json:"nextCursor,omitempty"` // Absent on the last page
}

// Ref names a planet.
type Ref struct {
	ID int64 `json:"id" validate:"min=1"`
}

// List returns a page of planets.
func (s *Service) List(ctx context.Context, q Query) (Page, error) {
	var after int64
	if q.Cursor != "" {
		var err error
		if after, err = strconv.ParseInt(q.Cursor, 10, 64); err != nil {
			return Page{}, ErrBadCursor
		}
	}
	limit := max(q.Limit, 1)
	planets, err := s.query(ctx, `WHERE id > ?1 AND ?2 IN ('', kind) ORDER BY id LIMIT ?3`, after, q.Kind, limit+1)
	if len(planets) > limit {
		return Page{planets[:limit], strconv.FormatInt(planets[limit-1].ID, 10)}, err
	}
	return Page{Planets: planets}, err
}

// Get returns one planet.
func (s *Service) Get(ctx context.Context, ref Ref) (Planet, error) {
	planets, err := s.query(ctx, `WHERE id = ?`, ref.ID)
	if err != nil {
		return Planet{}, err
	}
	if len(planets) == 0 {
		return Planet{}, &NotFoundError{ref.ID}
	}
	return planets[0], nil
}

// Search narrows a list of names.
type Search struct {
	Prefix string `json:"prefix,omitempty"` // The start of a name, in any letter case
}

// Names returns names in alphabetical order.
func (s *Service) Names(ctx context.Context, search Search) ([]string, error) {
	planets, err := s.query(ctx, `WHERE instr(lower(name), lower(?)) = 1 ORDER BY name`, search.Prefix)
	var names []string
	for _, p := range planets {
		names = append(names, p.Name)
	}
	return names, err
}

// Summary returns the whole catalog as a Markdown list.
func (s *Service) Summary(ctx context.Context, _ struct{}) (string, error) {
	planets, err := s.query(ctx, `ORDER BY distance_au`)
	var text strings.Builder
	for _, p := range planets {
		fmt.Fprintf(&text, "- %s (ID %d): %s, %g AU from its star\n", p.Name, p.ID, p.Kind, p.DistanceAU)
	}
	return text.String(), err
}

// Trip is a journey from Earth.
type Trip struct {
	Destination string `json:"destination" validate:"required"` // A planet's name
	Days        int    `json:"days" validate:"min=1,max=365"`   // How many days to stay
	Pace        string `json:"pace,omitempty" validate:"oneof=relaxed packed" jsonschema:"default=relaxed"`
}

// Brief returns instructions for someone who is to plan a trip.
func (s *Service) Brief(ctx context.Context, trip Trip) (string, error) {
	brief := fmt.Sprintf("Plan a %s %d-day stay on %s.", trip.Pace, trip.Days, trip.Destination)
	planets, err := s.query(ctx, `WHERE name = ?`, trip.Destination)
	if len(planets) == 0 {
		return brief + " It is not in the catalog, so say what you assume.", err
	}
	return fmt.Sprintf("%s Its kind is %s, and its orbit is %.2f AU from Earth's.", brief, planets[0].Kind, math.Abs(planets[0].DistanceAU-1)), err
}

func (s *Service) query(ctx context.Context, clauses string, args ...any) ([]Planet, error) {
	rows, err := s.db.QueryContext(ctx, `SELECT id, name, kind, radius_km, distance_au FROM planets `+clauses, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var planets []Planet
	for rows.Next() {
		var p Planet
		if err := rows.Scan(&p.ID, &p.Name, &p.Kind, &p.RadiusKM, &p.DistanceAU); err != nil {
			return nil, err
		}
		planets = append(planets, p)
	}
	return planets, rows.Err()
}
