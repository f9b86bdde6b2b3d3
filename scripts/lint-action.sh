#!/usr/bin/env bash
# Checks action.yml with actionlint, which reads an action only through a repository's workflow that uses it.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
if ! command -v actionlint >/dev/null; then
  micromamba create -q -y -p "$work/tools" -c conda-forge actionlint >/dev/null
  PATH="$work/tools/bin:$PATH"
fi
mkdir -p "$work/.git" "$work/.github/workflows"
cp action.yml "$work"
cp fixtures/action/workflow.yml "$work/.github/workflows"
cd "$work" && actionlint
