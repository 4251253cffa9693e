package page

import (
	"context"

	"gorm.io/gorm"
)

var (
	atlas interface {
		Distance(ctx context.Context, from, to string, unit *string) (float64, error)
	}
	queries interface {
		GetAuthor(ctx context.Context, id int64) (Author, error)
		ListAuthors(ctx context.Context) ([]Author, error)
		CreateAuthor(ctx context.Context, arg CreateAuthorParams) (Author, error)
	}
	db *gorm.DB
)

type (
	Author             struct{}
	CreateAuthorParams struct{}
)
