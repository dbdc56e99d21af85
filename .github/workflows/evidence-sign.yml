# For a contributor's fork. It signs evidence that was pushed with --no-sign, so
# that the public log gets this workflow's address and no email address.
#
# It must not become a reusable workflow: the certificate names the workflow,
# so anyone who could call it would sign with this identity.
name: Sign evidence

on:
  workflow_dispatch:
    inputs:
      recipe:
        description: The recipe whose pointer, evidence/RECIPE.yaml, is on the chosen branch
        required: true

permissions: {}

concurrency:
  group: sign-${{ github.ref }}

jobs:
  sign:
    if: github.event.repository.fork
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      id-token: write # to sign
      packages: write # to attach the signature
      contents: write # to commit the pointer
    env:
      POINTER: evidence/${{ inputs.recipe }}.yaml
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Build aicr
        run: CGO_ENABLED=0 go build -trimpath -o "$RUNNER_TEMP/aicr" ./cmd/aicr
      - name: Check the bundle and sign it
        env:
          TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          "$RUNNER_TEMP/aicr" evidence sign "$POINTER" --yes
      - name: Commit the pointer
        run: |
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
            commit --message "Sign $POINTER" -- "$POINTER"
          git push
