. ./calendar.sh

status=0
for case in 2023:28 2024:29 1900:28 2000:29; do
  year=${case%:*} expected=${case#*:}
  days=$(days_in_february "$year")
  if [ "$days" = "$expected" ]; then
    echo "ok: February $year has $days days"
  else
    echo "FAILED: February $year has $expected days, not $days"
    status=1
  fi
done
exit $status
