// Package gitea tests fromhttp on a real Gitea, behind a reverse proxy, with the
// document that Gitea serves.
package gitea
