version: "2"

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable: [bodyclose, errorlint, nolintlint, revive, unconvert]
  settings:
    errcheck:
      # Closing what was only read from has nothing to report.
      exclude-functions:
        - (io.ReadCloser).Close
        - (*database/sql.Rows).Close
        - (*github.com/modelcontextprotocol/go-sdk/mcp.ClientSession).Close
        - (*github.com/modelcontextprotocol/go-sdk/mcp.ServerSession).Close
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      - path: internal/conformance/fixture/
        linters: [staticcheck]
        text: SA1019 # the suite still scores sampling, roots and logging

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
