version: "2"

run:
  build-tags: [e2e, e2epods]
  allow-parallel-runners: true

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - intrange
    - makezero
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - reassign
    - revive
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        quiet-libraries:
          files: ["!$test", "!**/tools/**"]
          deny:
            - pkg: log$
              desc: libraries return errors, and commands print them
        small-binary:
          deny:
            - pkg: k8s.io/client-go/kubernetes$
              desc: the typed clientset doubles the binary and its start-up time
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,testing.TB" }]
        - name: dot-imports
        - name: early-return
        - name: error-naming
        - name: error-return
        - name: exported
          arguments: [disableStutteringCheck]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-naming
    testifylint:
      # A failed error assertion need not end a test, and results are exact.
      disable: [require-error, float-compare]
  exclusions:
    # Printing to the terminal, and Close and Remove on the way out.
    presets: [std-error-handling]
    # Exceptions go here and not in nolint comments: a cached finding names the
    # checkout that it was made in, and its comment is lost once that is gone.
    rules:
      - path: _test\.go
        linters: [gocognit, unparam]
      - path: tools/demo/main\.go # it only silences the registry's log
        linters: [depguard]
      - path: observe/inference/load\.go # the reader around the body closes it
        linters: [bodyclose]

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
