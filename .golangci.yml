version: "2"
run:
  timeout: 10m
  allow-parallel-runners: true
linters:
  default: standard
  enable: [errorlint, misspell, unconvert, usestdlibvars, wastedassign]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
