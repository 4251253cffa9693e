// Package dialectcheck tests each TagDialect against its own framework. It is a
// module of its own, so that users do not inherit the frameworks.
package dialectcheck
