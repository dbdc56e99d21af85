name: Recipe evidence check
description: >-
  Reports which recipes a pull request changes, and whether trusted evidence
  still covers them. It reads the pull request as git objects and runs nothing of it.

inputs:
  catalog:
    description: The folder of a whole catalog. With neither this nor data, it is recipes.
    default: ""
  data:
    description: A folder that lies over the embedded catalog, in place of catalog.
    default: ""
  pointer-dir:
    description: The folder of the pointers and of policy.yaml.
    default: evidence
  trusted-root:
    description: The trusted root of a private Sigstore, as a path in the checkout.
    default: ""
  strict:
    description: Fail on a warning.
    default: "false"
  comment:
    description: "Keep the report in one comment. It needs 'pull-requests: write', which a fork's pull request has on workflow_run."
    default: "true"
  comment-author:
    description: The login that the token comments as. No other's comment is edited.
    default: github-actions[bot]
  token:
    description: The token that fetches and comments.
    default: ${{ github.token }}

outputs:
  report:
    description: The path of the Markdown report.
    value: ${{ steps.gate.outputs.report }}

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/../../../go.mod
        cache: false

    - name: Build aicr from this action's own commit
      shell: bash
      run: |
        CGO_ENABLED=0 go build -C "$GITHUB_ACTION_PATH/../../.." -trimpath -buildvcs=false \
          -o "$RUNNER_TEMP/aicr" ./cmd/aicr

    - name: Find the pull request
      id: pull
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        NUMBER: ${{ github.event.pull_request.number }}
        BASE: ${{ github.event.pull_request.base.ref }}
        HEAD: ${{ github.event.pull_request.head.sha || github.event.workflow_run.head_sha }}
        OWNER: ${{ github.event.workflow_run.head_repository.owner.login }}
        BRANCH: ${{ github.event.workflow_run.head_branch }}
      run: |
        if [ -z "$HEAD" ]; then
          echo "::error::Run this action on the pull_request or the workflow_run event."
          exit 2
        fi
        if [ -z "$NUMBER" ]; then
          # The workflow_run event lists no pull request of a fork.
          found=$(gh api --method GET "repos/$GITHUB_REPOSITORY/pulls" --raw-field state=open --raw-field "head=$OWNER:$BRANCH" \
            --jq '.[] | select(.head.sha == env.HEAD) | "\(.number) \(.base.ref)"')
          read -r NUMBER BASE <<<"$found"
        fi
        if [ -z "$NUMBER" ]; then echo "The pull request was closed or pushed to since, so there is nothing to report."; fi
        printf 'number=%s\nbase=%s\nhead=%s\n' "$NUMBER" "$BASE" "$HEAD" >>"$GITHUB_OUTPUT"

    - name: Fetch the base and the head, and check out neither
      if: steps.pull.outputs.number != ''
      shell: bash
      env:
        TOKEN: ${{ inputs.token }}
        BASE: ${{ steps.pull.outputs.base }}
        HEAD: ${{ steps.pull.outputs.head }}
      run: |
        deepen=()
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then deepen=(--unshallow); fi
        # The token is on no disk and in no argument. The empty value clears one that checkout left.
        header="http.$GITHUB_SERVER_URL/.extraheader"
        GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=$header GIT_CONFIG_VALUE_0='' GIT_CONFIG_KEY_1=$header \
          GIT_CONFIG_VALUE_1="Authorization: Basic $(printf 'x-access-token:%s' "$TOKEN" | base64 | tr -d '\n')" \
          git fetch --quiet --no-tags --no-recurse-submodules "${deepen[@]}" origin \
          "+refs/heads/$BASE:refs/aicr/base" "+$HEAD:refs/aicr/head"

    - name: Run the gate
      id: gate
      if: steps.pull.outputs.number != ''
      shell: bash
      env:
        CATALOG: ${{ inputs.catalog }}
        DATA: ${{ inputs.data }}
        POINTERS: ${{ inputs.pointer-dir }}
        TRUSTED_ROOT: ${{ inputs.trusted-root }}
        STRICT: ${{ inputs.strict }}
      run: |
        # The report quotes the pull request, so it stays out of the log, where a line can be a command.
        report="$RUNNER_TEMP/evidence-report.md"
        status=0
        "$RUNNER_TEMP/aicr" evidence gate --base refs/aicr/base --head refs/aicr/head \
          ${CATALOG:+"--catalog=$CATALOG"} ${DATA:+"--data=$DATA"} --pointer-dir="$POINTERS" \
          --trusted-root="$TRUSTED_ROOT" --strict="$STRICT" --output "$report" || status=$?
        if [ "$status" -gt 1 ]; then exit "$status"; fi
        cat "$report" >>"$GITHUB_STEP_SUMMARY"
        printf 'report=%s\nstatus=%s\n' "$report" "$status" >>"$GITHUB_OUTPUT"

    - name: Keep one comment up to date
      if: steps.pull.outputs.number != '' && inputs.comment == 'true'
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        AUTHOR: ${{ inputs.comment-author }}
        NUMBER: ${{ steps.pull.outputs.number }}
        REPORT: ${{ steps.gate.outputs.report }}
        MARKER: <!-- aicr-evidence-gate -->
      run: |
        issues="repos/$GITHUB_REPOSITORY/issues"
        body="$RUNNER_TEMP/evidence-comment.md"
        { echo "$MARKER"; cat "$REPORT"; } >"$body"
        # Anyone can post the marker, so the author must be ours too.
        ours=$(gh api --paginate "$issues/$NUMBER/comments" \
          --jq '.[] | select(.user.login == env.AUTHOR and (.body | startswith(env.MARKER))) | .id')
        if [ -n "$ours" ]; then
          gh api --silent --method PATCH "$issues/comments/${ours%%$'\n'*}" --field "body=@$body"
        elif ! grep -qxF 'No recipe, pointer or policy changes.' "$REPORT"; then
          gh api --silent --method POST "$issues/$NUMBER/comments" --field "body=@$body"
        fi

    - name: Fail on a warning
      if: steps.gate.outputs.status == '1'
      shell: bash
      run: |
        echo "::error::The recipe evidence check has warnings; see the job's summary."
        exit 1
