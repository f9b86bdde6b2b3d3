#!/usr/bin/env bash
# The hook of .pre-commit-hooks.yaml. pre-commit's own support for Node installs globally from git, where npm leaves
# out the packages that the build needs, so the first run builds pre-commit's copy of this repository instead.
set -euo pipefail
repo=$(cd "$(dirname "$0")/.." && pwd)
if [ ! -f "$repo/dist/cli.cjs" ]; then
  (cd "$repo" && npm ci --include=dev --ignore-scripts --no-audit --no-fund --silent && npm run --silent bundle)
fi
exec node "$repo/dist/cli.cjs" validate "$@"
