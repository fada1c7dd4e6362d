# shellcheck shell=bash disable=SC2154
# A part of gpu-check-run.sh: each workload's time with Clang, and with Weft in each place. A time
# is the shorter of two runs of the whole process, on all cores.

# Runs build $2 of program $1 with WEFT_PLACE=$3 for at most $4 seconds, and lowers its best time.
time_place() {
  local start=${EPOCHREALTIME/[.,]/} log=$logs/$device-${1##*/}-place status=0
  WEFT_PLACE=$3 within "$4" "$1/$2" "$size" >"$log-$3.out" 2>"$log-$3.err" || status=$?
  local taken=$((${EPOCHREALTIME/[.,]/} - start))
  if ((status == 124)); then
    best[$3]=over
  elif ((status != 0)); then
    problem="WEFT_PLACE=$3: status $status"
  elif [[ $(<"$log-$3.out") != "$(<"$log-clang.out")" ]]; then
    problem="WEFT_PLACE=$3: wrong output, in $log-$3.out"
  elif ((taken < ${best[$3]:-taken + 1})); then
    best[$3]=$taken
  fi
}

# Reports on program $1. A run may take $2 seconds.
time_places() {
  local places=(clang lanes device auto) place problem='' row
  local -A best
  for place in "${places[@]}" "${places[@]}"; do
    [[ ${best[clang]:-} != over && ${best[$place]:-} != over ]] || continue
    time_place "$1" "$([[ $place == clang ]] && echo clang || echo unforced)" "$place" "$2"
  done
  printf -v row '%-10s%-7s' "${1##*/}" "$size"
  if [[ -n $problem ]]; then
    note failed "$row $problem"
  elif [[ ${best[clang]} == over ]]; then
    note "not run" "$row out of time"
  else
    for place in "${places[@]}"; do
      [[ ${best[$place]} == over ]] && row+=$(printf '%8s' ">$2") && continue
      row+=$(printf '%4d.%03d' $((best[$place] / 1000000)) $((best[$place] / 1000 % 1000)))
    done
    note passed "$row"
  fi
}

printf '%24s%-7s' '' size
printf '%8s' Clang lanes device auto
echo
mapfile -t folders < <(programs workload)
share_time_among time_places 3 "${folders[@]}"
