#!/bin/sh
echo "$(cat "$(dirname "$0")/../../shared.txt") $1"
