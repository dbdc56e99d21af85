name: Recipe evidence

# pull_request_target runs this file from the default branch, with a token that
# can comment on a fork's pull request. So no step may check out or run the head.
# There is no path filter: a push that undoes a change must still mend the comment.
on:
  pull_request_target:
    types: [opened, reopened, synchronize, edited]

permissions: {}

jobs:
  gate:
    # Of the edits, only another base branch matters.
    if: github.event.action != 'edited' || github.event.changes.base
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    concurrency:
      group: evidence-gate-${{ github.event.pull_request.number }}
      cancel-in-progress: true
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/evidence-gate
