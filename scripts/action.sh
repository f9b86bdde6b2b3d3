#!/usr/bin/env bash
# The step of action.yml: annotations in the log, a job summary and, on request, a SARIF file.
set -euo pipefail

args=()
if [ -n "$INPUT_TO" ]; then args+=("--to=$INPUT_TO"); fi
if [ "$INPUT_STRICT" = true ]; then args+=(--strict); fi
args+=(--)
while IFS= read -r line; do
  if [ -n "$line" ]; then args+=("$line"); fi
done <<<"$INPUT_PATH"

validate() { node "$GITHUB_ACTION_PATH/dist/cli.cjs" validate --format "$1" "${args[@]}"; }

# Findings exit with 1, and only the last run may fail the step for them.
validate markdown >>"$GITHUB_STEP_SUMMARY" || [ $? = 1 ]
if [ -n "$INPUT_SARIF" ]; then
  mkdir -p -- "$(dirname -- "$INPUT_SARIF")"
  validate sarif >"$INPUT_SARIF" || [ $? = 1 ]
fi
validate github
