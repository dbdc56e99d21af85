version: "2"

run:
  build-tags: [e2e, e2epods, trial]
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
        no-templates:
          files: ["!$test", "!**/tools/**"]
          deny:
            - pkg: html/template
              desc: &templates a template calls methods by name, which keeps 8 MB of unused code in the binary
            - pkg: text/template
              desc: *templates
        # A lax rule allows what it does not deny, and the longer prefix wins.
        gate:
          list-mode: lax
          files: ["!$test", "**/pkg/internal/gate/**"]
          allow:
            - github.com/aicr-toolkit/aicr/pkg/internal/gate
            - github.com/aicr-toolkit/aicr/pkg/internal/render/
            - github.com/aicr-toolkit/aicr/pkg/internal/observe/
            - github.com/aicr-toolkit/aicr/pkg/internal/publish/
            - github.com/aicr-toolkit/aicr/pkg/internal/catalog/
            - github.com/aicr-toolkit/aicr/pkg/internal/vocab/
            - github.com/aicr-toolkit/aicr/pkg/internal/base/
          deny:
            - pkg: github.com/aicr-toolkit/aicr/pkg/internal/
              desc: &order a stage imports only its own folder and those below it, in the order gate > render > observe > publish > catalog > vocab > base
        render:
          list-mode: lax
          files: ["!$test", "**/pkg/internal/render/**"]
          allow:
            - github.com/aicr-toolkit/aicr/pkg/internal/render/
            - github.com/aicr-toolkit/aicr/pkg/internal/observe/
            - github.com/aicr-toolkit/aicr/pkg/internal/publish/
            - github.com/aicr-toolkit/aicr/pkg/internal/catalog/
            - github.com/aicr-toolkit/aicr/pkg/internal/vocab/
            - github.com/aicr-toolkit/aicr/pkg/internal/base/
          deny:
            - pkg: github.com/aicr-toolkit/aicr/pkg/internal/
              desc: *order
        observe:
          list-mode: lax
          files: ["!$test", "**/pkg/internal/observe/**"]
          allow:
            - github.com/aicr-toolkit/aicr/pkg/internal/observe/
            - github.com/aicr-toolkit/aicr/pkg/internal/publish/
            - github.com/aicr-toolkit/aicr/pkg/internal/catalog/
            - github.com/aicr-toolkit/aicr/pkg/internal/vocab/
            - github.com/aicr-toolkit/aicr/pkg/internal/base/
          deny:
            - pkg: github.com/aicr-toolkit/aicr/pkg/internal/
              desc: *order
        publish:
          list-mode: lax
          files: ["!$test", "**/pkg/internal/publish/**"]
          allow:
            - github.com/aicr-toolkit/aicr/pkg/internal/publish/
            - github.com/aicr-toolkit/aicr/pkg/internal/catalog/
            - github.com/aicr-toolkit/aicr/pkg/internal/vocab/
            - github.com/aicr-toolkit/aicr/pkg/internal/base/
          deny:
            - pkg: github.com/aicr-toolkit/aicr/pkg/internal/
              desc: *order
        catalog:
          list-mode: lax
          files: ["!$test", "**/pkg/internal/catalog/**"]
          allow:
            - github.com/aicr-toolkit/aicr/pkg/internal/catalog/
            - github.com/aicr-toolkit/aicr/pkg/internal/vocab/
            - github.com/aicr-toolkit/aicr/pkg/internal/base/
          deny:
            - pkg: github.com/aicr-toolkit/aicr/pkg/internal/
              desc: *order
        vocab:
          list-mode: lax
          files: ["!$test", "**/pkg/internal/vocab/**"]
          allow:
            - github.com/aicr-toolkit/aicr/pkg/internal/vocab/
            - github.com/aicr-toolkit/aicr/pkg/internal/base/
          deny:
            - pkg: github.com/aicr-toolkit/aicr/pkg/internal/
              desc: *order
        base:
          list-mode: lax
          files: ["!$test", "**/pkg/internal/base/**"]
          allow:
            - github.com/aicr-toolkit/aicr/pkg/internal/base/
          deny:
            - pkg: github.com/aicr-toolkit/aicr/
              desc: base imports nothing else of ours
        maintain:
          list-mode: lax
          files: ["!$test", "**/pkg/internal/maintain/**"]
          allow:
            - github.com/aicr-toolkit/aicr/pkg/internal/maintain/
            - github.com/aicr-toolkit/aicr/pkg/internal/publish/
            - github.com/aicr-toolkit/aicr/pkg/internal/catalog/
            - github.com/aicr-toolkit/aicr/pkg/internal/vocab/
            - github.com/aicr-toolkit/aicr/pkg/internal/base/
          deny:
            - pkg: github.com/aicr-toolkit/aicr/pkg/internal/
              desc: maintain imports only its own folder, publish and the stages below that
        maintain-is-for-aicr-bom:
          files: ["!$test", "!**/pkg/bomcli/**", "!**/pkg/internal/maintain/**"]
          deny:
            - pkg: github.com/aicr-toolkit/aicr/pkg/internal/maintain
              desc: only pkg/bomcli imports it, which keeps Helm and Syft out of aicr
        command-is-for-the-commands:
          files: ["!$test", "!**/pkg/cli/**", "!**/pkg/bomcli/**", "!**/pkg/internal/command/**"]
          deny:
            - pkg: github.com/aicr-toolkit/aicr/pkg/internal/command
              desc: flags and signals are for pkg/cli and pkg/bomcli
        stages-are-called:
          files: ["!$test", "**/pkg/internal/**"]
          deny:
            - pkg: github.com/aicr-toolkit/aicr/pkg/validate
              desc: &called the main job and the commands call the stages, never the reverse
            - pkg: github.com/aicr-toolkit/aicr/pkg/cli
              desc: *called
            - pkg: github.com/aicr-toolkit/aicr/pkg/bomcli
              desc: *called
        # It covers the stages that they may import too, since depguard sees only direct imports.
        records-and-judges:
          list-mode: lax
          files:
            - "!$test"
            - "**/pkg/recipe/**"
            - "**/pkg/snapshot/**"
            - "**/pkg/check/**"
            - "**/pkg/bom/**"
            - "**/pkg/internal/catalog/**"
            - "**/pkg/internal/vocab/**"
            - "**/pkg/internal/base/**"
          allow:
            - github.com/aicr-toolkit/aicr/pkg/internal/catalog/
            - github.com/aicr-toolkit/aicr/pkg/internal/vocab/
            - github.com/aicr-toolkit/aicr/pkg/internal/base/
            - github.com/google/go-containerregistry/pkg/name
          deny:
            - pkg: github.com/aicr-toolkit/aicr/pkg/internal/
              desc: &pure records and judges reach no cluster, registry or terminal, so that evidence can be replayed from its files
            - pkg: github.com/aicr-toolkit/aicr/pkg/evidence
              desc: *pure
            - pkg: github.com/aicr-toolkit/aicr/pkg/validate
              desc: *pure
            - pkg: k8s.io/client-go
              desc: *pure
            - pkg: github.com/google/go-containerregistry
              desc: *pure
            - pkg: oras.land
              desc: *pure
        evidence:
          list-mode: lax
          files: ["!$test", "**/pkg/evidence/**"]
          allow:
            - github.com/aicr-toolkit/aicr/pkg/internal/publish/
            - github.com/aicr-toolkit/aicr/pkg/internal/catalog/
            - github.com/aicr-toolkit/aicr/pkg/internal/vocab/
            - github.com/aicr-toolkit/aicr/pkg/internal/base/
          deny:
            - pkg: github.com/aicr-toolkit/aicr/pkg/internal/
              desc: evidence imports only publish and the stages below that
        publish-has-no-flags:
          files: ["!$test", "**/pkg/internal/publish/**"]
          deny:
            - pkg: github.com/spf13/pflag
              desc: &flags take a plain struct, and register its flags in pkg/internal/command
            - pkg: github.com/spf13/cobra
              desc: *flags
        tools-do-not-ship:
          files: ["!$test", "**/cmd/**", "**/pkg/**", "**/recipes/**"]
          deny:
            - pkg: github.com/aicr-toolkit/aicr/tools
              desc: only tests and other tools import it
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
      - path: recipe/constraints_test\.go # it misspells names on purpose
        linters: [misspell]
      - path: maintain/audit/provenance\.go # in-toto-golang deprecates its SLSA v1 types, which have the specification's fields
        text: SA1019
      - path: tools/demo/main\.go # it only silences the registry's log
        linters: [depguard]
      - path: aicr-kms/serve\.go # it only silences a library's log
        linters: [depguard]
      - path: observe/inference/load\.go # the reader around the body closes it
        linters: [bodyclose]

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
