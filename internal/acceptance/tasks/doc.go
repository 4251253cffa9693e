// Package tasks tests long calls on rivertasks, with replicas that are real processes,
// on SQLite and on a real Postgres. All of them listen on loopback.
package tasks
