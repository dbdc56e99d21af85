name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

jobs:
  # The build runs without the right to sign or publish.
  build:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - run: make test
      - run: make dist VERSION="$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist/
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: dist
      - uses: sigstore/cosign-installer@v4.0.0
      - name: Sign the archives, SBOMs and checksums as this workflow
        run: |
          for file in aicr_* aicr-kms_* checksums.txt; do
            cosign sign-blob --yes --bundle "$file.sigstore.json" "$file"
          done
      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes aicr_* aicr-kms_* checksums.txt*
