#!/usr/bin/env bash
# Moves each file of a folder into a subfolder named after its extension.
set -euo pipefail

usage() {
  echo "Usage: organize.sh FOLDER" >&2
  exit 2
}

(($# == 1)) || usage
cd "$1"
for file in *.*; do
  [[ -f $file ]] || continue
  kind=${file##*.}
  mkdir -p -- "$kind"
  echo "$file -> $kind/"
  mv -- "$file" "$kind/"
done
