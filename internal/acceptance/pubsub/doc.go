// Package pubsub tests fromgrpc.Server on pstest, the Pub/Sub server that comes with
// Google's client library. It runs in process, and contacts nobody.
package pubsub
