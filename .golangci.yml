version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nilerr, unconvert, unparam, usestdlibvars, wastedassign]
  exclusions:
    presets: [std-error-handling]
    rules:
      # These methods implement gate.Command, whether or not they can fail.
      - {linters: [unparam], path: server/internal/gate/, text: "\\.apply - result 0"}
  settings:
    misspell:
      ignore-rules: [cancelled, cancelling]
    errcheck:
      exclude-functions:
        - (*database/sql.Tx).Rollback
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
