// Package census holds the library to the types of real modules: go-github,
// Kubernetes, Slack, pgx, gorm, and the common decimals and nullable wrappers.
// It has only tests. docs/census.md gives their method and their figures.
package census
