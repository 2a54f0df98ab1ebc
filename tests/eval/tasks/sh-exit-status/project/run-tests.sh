#!/usr/bin/env bash
cd "$(dirname "$0")" || exit

: >test.log
for test in tests/*.sh; do
  bash "$test" 2>&1 | tee -a test.log
done
echo "Finished."
