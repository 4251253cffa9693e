// Package rules reads the validate tags of go-playground/validator.
//
// A [Checker] holds one validator, and knows what is registered on it: aliases,
// custom rules, type functions and map rules. Nothing that it says of a field is
// stricter than that validator.
//
//   - [Checker.Vet] finds, at load, the tags that would make a call panic.
//   - [Checker.Of] gives the [Set] of a field's rules, and [Phrase] words one.
//   - [Checker.Zero] tells whether a key can be left out.
//   - [Checker.Plan] prepares the check of decoded values, whose failures come
//     back as issues with JSON paths.
//
// What leans on the validator's undocumented ways is in validator.go.
package rules
