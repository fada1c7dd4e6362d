# shellcheck shell=bash
# Adds up the results of several checks into one closing line, "N passed, N failed".

set -o pipefail

passed=0
failed=0

# Runs a command. If its output ends in such a line, those numbers count; otherwise it counts as
# one check. A failing command always counts as at least one failure.
tally() {
  local log status=0 its_passed=0 its_failed=0
  log=$(mktemp)
  "$@" | tee "$log" || status=$?
  if [[ $(tail -n 1 "$log") =~ ^([0-9]+)\ passed,\ ([0-9]+)\ failed ]]; then
    its_passed=${BASH_REMATCH[1]}
    its_failed=${BASH_REMATCH[2]}
  elif ((status == 0)); then
    its_passed=1
  fi
  rm "$log"
  if ((status != 0)); then
    echo "FAILED: $*" >&2
    ((its_failed > 0)) || its_failed=1
  fi
  passed=$((passed + its_passed))
  failed=$((failed + its_failed))
}

# Prints the closing line. Fails if any check did.
report_tally() {
  echo "$passed passed, $failed failed"
  ((failed == 0))
}
