// Package sdk holds all that leans on how the MCP SDK works inside, and not on
// what it promises.
//
// Each file has one trick. It says why the trick is needed, and what happens if
// the SDK changes under it: a call is then refused or gets slower, but never
// shows one caller what is another's. Each trick has a test that fails on such a
// change.
package sdk
