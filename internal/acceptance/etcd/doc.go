// Package etcd tests fromgrpc.Conn on a real etcd, which listens on loopback.
package etcd
