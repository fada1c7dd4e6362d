# shellcheck shell=bash disable=SC2154
# A part of gpu-check-run.sh: each workload shared by lanes and the device, on all cores. A run that
# tunes at once comes first, and then a sweep.

# Co-runs program $1 at size $2 within $3 seconds for each step, and writes the files $log.*.
run_shared() {
  WEFT_PLACE=corun WEFT_TUNE=eager WEFT_VERBOSE=1 within "$3" "$1/unforced" "$2" \
    >"$log.out" 2>"$log.err" || return
  within "$3" "$1/clang" "$2" >"$log.expected" 2>/dev/null || return
  if [[ $(<"$log.out") != "$(<"$log.expected")" ]]; then
    echo "wrong output, in $log.out" >>"$log.err"
    return 1
  fi
  within "$3" "$pack/bin/weft" corun sweep --runs 1 --no-turns --json "$log.json" -- \
    "$1/unforced" "$2" >"$log.sweep" 2>>"$log.err"
}

# Reports on program $1, whose share of the time is $2 seconds.
sweep_workload() {
  local name=${1##*/} status=0 report row line
  local log=$logs/$device-$name-corun
  at_size_that_fits run_shared "$1" "$2" || status=$?
  if ((status == 124)); then
    note "not run" "$row out of time"
  elif [[ $(<"$log.err") == *"launched no"* ]]; then
    note "fell back" "$row no loop was shared"
  elif ((status != 0)); then
    note failed "$row $(tail -n 1 "$log.err")"
  else
    report=$(<"$log.json") && report=${report#*\"program\": }
    row+=$(figure "$report" best_share 0)$(figure "$report" corun_indicator 2)
    row+=$(figure "$report" device_choosing_indicator 2)$(figure "$report" overlap_ratio 2)
    [[ $report =~ \"class\":\ \"([a-z -]*)\" ]] && row+="  ${BASH_REMATCH[1]}"
    note passed "$row"
    while read -r line; do
      [[ $line != *"is tuned to"* ]] || printf '%16s%s\n' '' "${line#weft: }"
    done <"$log.err"
  fi
}

printf '%27s%-7s' '' size
printf '%8s' share co-run choice overlap
echo
mapfile -t folders < <(programs workload)
share_time_among sweep_workload 3 "${folders[@]}"
