package catalog

import (
	"context"
	"database/sql"
	"errors"
	"iter"
)

// Create stores a new planet.
func (s *Service) Create(ctx context.Context, f Facts) (Planet, error) {
	p := Planet{Facts: f}
	err := s.db.QueryRowContext(ctx,
		`INSERT INTO planets (name, kind, radius_km, distance_au) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING id`,
		f.Name, f.Kind, f.RadiusKM, f.DistanceAU).Scan(&p.ID)
	if errors.Is(err, sql.ErrNoRows) {
		return Planet{}, &DuplicateError{f.Name}
	}
	return p, err
}

// Delete removes a planet.
func (s *Service) Delete(ctx context.Context, ref Ref) (struct{}, error) {
	err := s.db.QueryRowContext(ctx, `DELETE FROM planets WHERE id = ? RETURNING id`, ref.ID).Scan(new(int64))
	if errors.Is(err, sql.ErrNoRows) {
		err = &NotFoundError{ref.ID}
	}
	return struct{}{}, err
}

// Batch is planets to import.
type Batch struct {
	Planets []Facts `json:"planets" validate:"min=1,max=1000"`
}

// Tally is how far an import has come.
type Tally struct {
	Added   int `json:"added"`
	Skipped int `json:"skipped"` // Planets whose name was taken
	Total   int `json:"total"`
}

// Import stores a batch one by one, and yields the tally after each.
func (s *Service) Import(ctx context.Context, batch Batch) (iter.Seq2[Tally, error], error) {
	return func(yield func(Tally, error) bool) {
		tally := Tally{Total: len(batch.Planets)}
		for _, f := range batch.Planets {
			_, err := s.Create(ctx, f)
			if _, taken := errors.AsType[*DuplicateError](err); taken {
				tally.Skipped, err = tally.Skipped+1, nil
			} else if err == nil {
				tally.Added++
			}
			if !yield(tally, err) || err != nil {
				return
			}
		}
	}, nil
}
