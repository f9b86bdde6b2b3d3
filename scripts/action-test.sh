#!/usr/bin/env bash
# The test step of action.yml. Setting the `test` input is the workflow's consent to run the plugins' code.
set -euo pipefail

args=(--trust --format github)
if [ -n "$INPUT_TO" ]; then args+=("--to=$INPUT_TO"); fi

status=0
while IFS= read -r source; do
  if [ -z "$source" ]; then continue; fi
  node "$GITHUB_ACTION_PATH/dist/cli.cjs" test "${args[@]}" -- "$source" </dev/null || status=$?
done <<<"$INPUT_PATH"
exit "$status"
