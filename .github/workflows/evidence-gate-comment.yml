name: Recipe evidence comment

# workflow_run runs this file from the default branch, with a token that can
# comment on a fork's pull request. So no step may check out or run the head.
# It takes no artifact from the run that started it, since a pull request can
# rewrite that workflow: it runs the gate again.
on:
  workflow_run:
    workflows: [Recipe evidence]
    types: [completed]

permissions: {}

jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.conclusion != 'cancelled'
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    concurrency:
      group: evidence-comment-${{ github.event.workflow_run.head_repository.full_name }}-${{ github.event.workflow_run.head_branch }}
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
