# shellcheck shell=bash disable=SC2154
# A part of gpu-check-run.sh: thousands of small launches a second, by strategy.

# Prints a cell for strategy $1 with $2 threads and $3 groups, or returns the program's status.
launch_rate() {
  local rate log=$logs/$device-launches-$1.err
  rate=$(WEFT_PLACE=device WEFT_LAUNCH=$1 OMP_WAIT_POLICY=passive \
    within 20 "$pack/bin/launches" "$2" "$3" 0.3 2>"$log") && printf '%9d' $((rate / 1000)) && return
  local status=$?
  [[ $(<"$log") == *"cannot be used"* ]] || return "$status"
  printf '%9s' -
}

printf '%14s%7s%7s' '' threads groups
printf '%9s' queue proxy resident auto
echo
for shape in "1 1" "1 4" "4 1" "8 1" "8 4" "32 1"; do
  read -r threads groups <<<"$shape"
  printf -v row '%7d%7d' "$threads" "$groups"
  verdict=passed
  for strategy in queue proxy resident auto; do
    row+=$(launch_rate "$strategy" "$threads" "$groups") && continue
    (($(seconds_left) > 0)) && verdict=failed || verdict="not run"
    row+="  $strategy: $(tail -n 1 "$logs/$device-launches-$strategy.err")"
    break
  done
  note "$verdict" "$row"
done
