package page

import "context"

type Page struct{}

type Service struct {
	store interface {
		Page(ctx context.Context, limit int, cursor string) (Page, error)
	}
}

var service *Service
