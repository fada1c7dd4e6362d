# shellcheck shell=bash disable=SC2154
# A part of gpu-check-run.sh: the tree examples, with each iterative variant on the device. They
# compare their results with plain recursion's themselves. A time is the shorter of two.

ways=(plain automatic dynamicRopes greedyRopes staticRopes lockstepStack lockstepRopes levels)

# Runs program $1 at size $2 for at most $3 seconds, and fills its caller's $best.
run_tree() {
  local log=$logs/$device-${1##*/} variants status=0 word seconds way micros
  read -ra variants <"$1/variants"
  variants=("${variants[@]/%/-lanes}")
  best=()
  rm -f "$log.json"
  WEFT_PLACE=device WEFT_STATS=$log.json within "$3" "$1/program" "$2" plain "${variants[@]}" \
    "${variants[@]}" >"$log.out" 2>"$log.err" || status=$?
  ((status != 0)) || within "$3" "$1/program" "$2" plain automatic automatic >>"$log.out" \
    2>>"$log.err" || status=$?
  while read -r word seconds way _; do
    [[ $word == seconds ]] || continue
    micros=$((10#${seconds/./})) way=${way%-lanes}
    ((${best[$way]:-micros + 1} <= micros)) || best[$way]=$micros
  done <"$log.err"
  return "$status"
}

# Reports on program $1. A run may take $2 seconds.
check_tree() {
  local row status=0 way log=$logs/$device-${1##*/}
  local -A best
  at_size_that_fits run_tree "$1" "$2" || status=$?
  if ((status == 124)); then
    note "not run" "$row out of time"
  elif ((status != 0)); then
    note failed "$row status $status: $(tail -n 1 "$log.err")"
  else
    for way in "${ways[@]}"; do
      [[ -z ${best[$way]:-} ]] && row+=$(printf '%14s' -) && continue
      row+=$(printf '%12d.%d' $((best[$way] / 1000)) $((best[$way] / 100 % 10)))
    done
    if [[ $(<"$log.json") =~ \"launches\":\ [1-9] && ! $(<"$log.json") =~ \"fallbacks\":\ \{\" ]]; then
      note passed "$row"
    else
      note "fell back" "$row"
    fi
  fi
}

mapfile -t folders < <(programs tree)
((${#folders[@]} > 0)) || return 0
printf '%27s%-7s' '' size
printf '%14s' 'plain, ms' "${ways[@]:1}"
echo
share_time_among check_tree 4 "${folders[@]}"
