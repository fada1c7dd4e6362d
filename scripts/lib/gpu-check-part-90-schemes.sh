# shellcheck shell=bash disable=SC2154
# A part of gpu-check-run.sh: `weft schemes` on each workload, with its inner loops on the device.

# Prints the number under key $2 in the JSON text $1, with $3 decimals.
figure() {
  if [[ $1 =~ \"$2\":\ ([0-9][0-9.e+-]*) ]]; then
    LC_ALL=C printf "%8.$3f" "${BASH_REMATCH[1]}"
  else
    printf '%8s' -
  fi
}

time_schemes() {
  local name=${1##*/} status=0 report key row
  local log=$logs/$device-$name-schemes
  within "$2" "$pack/bin/weft" schemes --inner device --runs 2 --json "$log.json" -- \
    "$1/unforced" "$size" >"$log.out" 2>"$log.err" || status=$?
  printf -v row '%-10s' "$name"
  if ((status == 124)); then
    note "not run" "$row out of time"
  elif [[ ! -e $1/unforced.has-kernels || $(<"$log.err") == *"ran on a device"* ]]; then
    note "on the CPU" "$row no loop ran on the device"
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

printf '%24s' ''
printf '%8s' serial threads inner nested S_MIMD S_SIMD f_SIMD bound actual CPU device
echo
mapfile -t folders < <(programs workload)
for number in "${!folders[@]}"; do
  # One slow workload may take three shares of the time, and no more.
  time_schemes "${folders[number]}" $((3 * $(seconds_left) / (${#folders[@]} - number)))
done
