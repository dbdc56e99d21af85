name: Image lock

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: image-lock

jobs:
  # Charts are other people's templates, so the job that renders them cannot write.
  render:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go run ./cmd/aicr-bom lock --refresh && go run ./cmd/aicr-bom docs
      - run: make chart-check # on the charts that the last step pulled
      - uses: actions/upload-artifact@v4
        with:
          name: image-lock
          path: |
            recipes/images.lock.yaml
            docs/user/container-images.*

  propose:
    needs: render
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: image-lock
      - name: Open or update a pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git diff --quiet && exit 0
          git switch -c image-lock
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit -m 'Refresh the image lock' recipes/images.lock.yaml docs/user
          git push --force origin image-lock
          if [ -z "$(gh pr list --head image-lock)" ]; then
            gh pr create --title 'Refresh the image lock' --body 'Every pinned chart was rendered again. No recipe digest changes.'
          fi
