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
      - run: make image VERSION="$GITHUB_REF_NAME"
      - run: helm package charts/aicr --version "${GITHUB_REF_NAME#v}" --app-version "$GITHUB_REF_NAME" --destination dist/chart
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
      packages: write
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
      - uses: oras-project/setup-oras@v1
      - name: Publish and sign the image, and publish the chart
        env:
          TOKEN: ${{ github.token }}
        run: |
          image="ghcr.io/${GITHUB_REPOSITORY,,}"
          oras login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          oras cp --from-oci-layout "image:$GITHUB_REF_NAME" "$image:$GITHUB_REF_NAME"
          cosign sign --yes --recursive "$image@$(oras resolve --oci-layout "image:$GITHUB_REF_NAME")"
          helm push chart/aicr-*.tgz "oci://${image%/*}/charts"
      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes aicr_* aicr-kms_* checksums.txt*
