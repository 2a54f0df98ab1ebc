#!/usr/bin/env bash
# Usage: rotate.sh LOG
# Starts an empty LOG, and keeps the last four as LOG.1 (the newest) to LOG.4.
set -euo pipefail

log=$1
keep=4

for ((n = 1; n < keep; n++)); do
  if [[ -e $log.$n ]]; then mv "$log.$n" "$log.$((n + 1))"; fi
done
mv "$log" "$log.1"
: >"$log"
