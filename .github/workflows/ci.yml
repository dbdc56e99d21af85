name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # apidiff reads the released commits
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: ${{ runner.temp }}/micromamba/micromamba
      - uses: actions/cache@v4
        with:
          path: ~/.cache/aicr-*
          key: testbed-${{ hashFiles('.ci/run', 'tools/etcd/**', 'tools/sigstore/**', 'tools/testbed/programs.go') }}
          restore-keys: testbed-
      - run: sudo apt-get update
      - run: PATH="$RUNNER_TEMP/micromamba:$PATH" .ci/run
