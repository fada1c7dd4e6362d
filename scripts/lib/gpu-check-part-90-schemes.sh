# shellcheck shell=bash disable=SC2154
# A part of gpu-check-run.sh: `weft schemes` on each workload, with its inner loops on the device.

# Times program $1 at size $2 within $3 seconds, and writes the files $log.*.
run_schemes() {
  within "$3" "$pack/bin/weft" schemes --inner device --runs 2 --json "$log.json" -- \
    "$1/unforced" "$2" >"$log.out" 2>"$log.err"
}

# Reports on program $1, whose share of the time is $2 seconds.
time_schemes() {
  local name=${1##*/} status=0 report key row
  local log=$logs/$device-$name-schemes
  at_size_that_fits run_schemes "$1" "$2" || status=$?
  if ((status == 124)); then
    note "not run" "$row out of time"
  elif [[ ! -e $1/unforced.has-kernels || $(<"$log.err") == *"ran on a device"* ]]; then
    note "fell back" "$row no loop ran on the device"
  elif ((status != 0)) || [[ $(<"$log.err") == *"-ffast-math"* ]]; then
    note failed "$row $(<"$log.err")"
  else
    report=$(<"$log.json")
    for key in serial threads inner nested; do
      row+=$(figure "${report#*\"seconds\"}" "$key" 3)
    done
    for key in s_mimd s_simd f_simd bound actual cpu_utilization device_utilization; do
      row+=$(figure "$report" "$key" 2)
    done
    note passed "$row"
  fi
}

printf '%27s%-7s' '' size
printf '%8s' serial threads inner nested S_MIMD S_SIMD f_SIMD bound actual CPU device
echo
mapfile -t folders < <(programs workload)
share_time_among time_schemes 1 "${folders[@]}"
