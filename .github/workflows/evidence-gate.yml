name: Recipe evidence

# For a fork this has a token that can only read, so it puts the report in the
# job's summary, and evidence-gate-comment.yml comments.
# There is no path filter: a push that undoes a change must still mend the comment.
# Nor is any edit skipped: GitHub would count the skipped job as a required check that passed.
on:
  pull_request:
    types: [opened, reopened, synchronize, edited]

permissions: {}

jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    concurrency:
      group: evidence-gate-${{ github.event.pull_request.number }}
      cancel-in-progress: true
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/evidence-gate
        with:
          comment: false
