# shellcheck shell=bash disable=SC2154
# A part of gpu-check-run.sh: programs with nested launches, at each level of consolidation. Each
# checks its own results. A workload also prints its time, of which the shorter of two counts.

levels=(off auto warp block grid)

# Runs build $2 of program $1 for at most $3 seconds, and adds to its caller's findings.
run_nested() {
  local log=$logs/$device-${1##*/}-$2 status=0 micros
  within "$3" "$1/$2" "$size" >"$log.out" 2>"$log.err" || status=$?
  if ((status == 124)); then
    best[$2]=${best[$2]:-over}
  elif ((status != 0)); then
    problems+=("$2: status $status: $(tail -n 1 "$log.err")")
  elif [[ $(<"$log.err") =~ seconds\ ([0-9]+)\.([0-9]{6}) ]]; then
    micros=$((10#${BASH_REMATCH[1]}${BASH_REMATCH[2]}))
    ((${best[$2]:-micros + 1} <= micros)) || best[$2]=$((micros > 0 ? micros : 1))
  fi
}

# Prints $1 / $2 with one decimal, or a dash if either is no number.
ratio() {
  [[ $1$2 =~ ^[0-9]+$ ]] || { printf '%11s' - && return; }
  printf '%9d.%d' $(($1 / $2)) $(($1 * 10 / $2 % 10))
}

# Reports on program $1. A run may take $2 seconds.
check_nested() {
  local builds=("${levels[@]}") problems=() build row verdict=passed
  local -A best
  [[ ! -e $1/flat ]] || builds+=(flat)
  for build in "${builds[@]}"; do
    run_nested "$1" "$build" "$2"
    [[ ${best[$build]:-over} == over ]] || run_nested "$1" "$build" "$2"
    # Plain launches may well be too slow.
    [[ ${best[$build]:-} != over || $build == off ]] || verdict="not run"
  done
  printf -v row '%-20s' "${1##*/}"
  if ((${#problems[@]} > 0)); then
    verdict=failed row+=$(printf '\n                %s' "${problems[@]}")
  elif [[ -e $1/flat ]]; then
    printf -v row '%s%-7s' "$row" "$size"
    for build in "${builds[@]}"; do
      [[ ${best[$build]} == over ]] && row+=$(printf '%11s' over) && continue
      row+=$(printf '%7d.%03d' $((best[$build] / 1000)) $((best[$build] % 1000)))
    done
    row+=$(ratio "${best[off]}" "${best[grid]}")$(ratio "${best[flat]}" "${best[grid]}")
  fi
  note "$verdict" "$row"
}

mapfile -t folders < <(programs nested)
if [[ $device != cuda:* ]] || ((${#folders[@]} == 0)); then
  echo "  needs a CUDA device, and a pack that was made with the CUDA toolkit"
  return
fi

# The programs use the first device that they see.
ordinal=${device#cuda:}
IFS=, read -ra visible <<<"${CUDA_VISIBLE_DEVICES:-}"
export CUDA_VISIBLE_DEVICES=${visible[ordinal]:-$ordinal}

printf '%34s%-7s' '' size
printf '%11s' 'naive, ms' "${levels[@]:1}" flat naive/grid flat/grid
echo
share_time_among check_nested 4 "${folders[@]}"
