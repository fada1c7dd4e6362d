#!/usr/bin/env bash
# Checks Weft on this machine's devices. It is the `check` in what scripts/gpu-check packs, and uses
# nothing but bash and coreutils.
#
# Each file parts/NN-NAME.sh is a part: it is sourced once for each device, with $device set and
# named in WEFT_DEVICE, and may use $pack, $logs, $jobs, $size, $memory_of, $resident_groups and
# the functions from `programs` to `note`.
set -uo pipefail
shopt -s nullglob

pack=$(dirname "$(realpath "$0")")
declare -A part_files memory_of resident_groups
parts=()
for file in "$pack"/parts/*.sh; do
  name=${file##*/} && name=${name#*-} && name=${name%.sh}
  parts+=("$name")
  part_files[$name]=$file
done

usage="usage: check [OPTION...] [PART...]
  --device ID     may be repeated; by default every GPU through each driver, or else every device
  --program NAME  may be repeated; by default all
  --size SIZE     of the workloads that are timed: small, default or large
  --seconds N     the time for the whole check, by default 480; what does not fit is reported
  --jobs N        how many programs may run at once where nothing is timed
  --logs FOLDER   where output and statistics are kept; by default a new temporary folder
  PART            by default all: ${parts[*]}
Exit status: 0 all is well, 1 a check failed or was not run, 2 wrong usage."

wrong_usage() {
  printf 'check: %s\n%s\n' "$1" "$usage" >&2
  exit 2
}

fail() {
  echo "check: $1" >&2
  exit 1
}

# Prints the folders of the chosen programs of kind $1: workload, trap, kernel, nested or tree.
programs() {
  local folder
  for folder in "$pack"/programs/"$1"/*; do
    [[ ${#names[@]} == 0 || " ${names[*]} " == *" ${folder##*/} "* ]] && echo "$folder"
  done
}

seconds_left() {
  echo $((deadline - SECONDS))
}

# Runs a command for at most $1 seconds of those left. The status is 124 if it ran out of time.
within() {
  local limit=$(($1 < deadline - SECONDS ? $1 : deadline - SECONDS))
  ((limit > 0)) || return 124
  timeout --kill-after=5 "$limit" "${@:2}" </dev/null
}

# Calls function $1 with each of the programs from $3 on, and the seconds for one of its $2 steps.
# The programs still to come share the time left equally.
share_time_among() {
  local action=$1 steps=$2 allowed
  shift 2
  while (($# > 0)); do
    allowed=$(($(seconds_left) / $# / steps))
    "$action" "$1" $((allowed > 0 ? allowed : 1))
    shift
  done
}

# Calls function $1 with program $2, a size and $3 seconds: $size, and then small if the time ran
# out. Starts $row with the program's name and the size.
at_size_that_fits() {
  local used=$size status=0
  "$1" "$2" "$used" "$3" || status=$?
  if ((status == 124)) && [[ $size != small ]]; then
    used=small status=0
    "$1" "$2" "$used" "$3" || status=$?
  fi
  # shellcheck disable=SC2034 # Parts read it.
  printf -v row '%-13s%-7s' "${2##*/}" "$used"
  return "$status"
}

# Prints the number under key $2 in the JSON text $1, with $3 decimals.
figure() {
  if [[ $1 =~ \"$2\":\ ([0-9][0-9.e+-]*) ]]; then
    LC_ALL=C printf "%8.$3f" "${BASH_REMATCH[1]}"
  else
    printf '%8s' -
  fi
}

# Prints a line of the report, and counts it as $1: passed, failed, `not run` or `fell back`.
note() {
  echo "$1" >>"$logs/tally"
  printf '  %-10s  %s\n' "${1/failed/FAILED}" "$2"
}

read_options() {
  while (($# > 0)); do
    case $1 in
      --device | --program | --logs) [[ -n ${2:-} ]] || wrong_usage "$1 needs a value" ;;&
      --seconds | --jobs) [[ ${2:-} =~ ^[1-9][0-9]{0,5}$ ]] || wrong_usage "$1 needs a number" ;;&
      --size)
        [[ ${2:-} =~ ^(small|default|large)$ ]] || wrong_usage "$1 needs small, default or large"
        size=$2 && shift
        ;;
      --device) devices+=("$2") && shift ;;
      --program) names+=("$2") && shift ;;
      --logs) logs=$(realpath -m -- "$2") && shift ;;
      --seconds) seconds=$2 && shift ;;
      --jobs) jobs=$2 && shift ;;
      -h | --help) echo "$usage" && exit 0 ;;
      *)
        [[ -n $1 && -n ${part_files[$1]:-} ]] || wrong_usage "unknown part or option '$1'"
        chosen+=("$1")
        ;;
    esac
    shift
  done
  ((${#chosen[@]} > 0)) || chosen=("${parts[@]}")
  local name known=("$pack"/programs/*/*)
  for name in "${names[@]}"; do
    [[ " ${known[*]##*/} " == *" $name "* ]] ||
      wrong_usage "unknown program '$name'; valid names are ${known[*]##*/}"
  done
}

prepare_environment() {
  [[ -n $logs ]] || logs=$(mktemp -d -t weft-gpu-check.XXXXXX)
  { mkdir -p "$logs" && : >"$logs/tally"; } || fail "cannot write to '$logs'"
  unset "${!WEFT_@}" OMP_THREAD_LIMIT
  export WEFT_CACHE=$logs/cache KMP_DETERMINISTIC_REDUCTION=1
  [[ $pack != *[:\;]* ]] || fail "the loader cannot search '$pack': move it to a path without : or ;"
  export LD_LIBRARY_PATH=$pack/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  # Drivers may need a newer C++ library than the packed one, so the machine's own comes first.
  "$pack/bin/weft" --version &>/dev/null || LD_LIBRARY_PATH+=:$pack/lib/spare
  "$pack/bin/weft" --version >/dev/null || fail "this machine cannot run $(<"$pack/version")"
}

# Containers often get NVIDIA's OpenCL library without the file that names it to the loader.
find_nvidia_opencl() {
  local file vendors=$logs/vendors
  [[ -e /dev/nvidiactl && ! -v OCL_ICD_VENDORS ]] || return 0
  mkdir -p "$vendors"
  for file in /etc/OpenCL/vendors/*.icd; do
    [[ $(<"$file") != *nvidia* ]] || return 0
    cat "$file" >"$vendors/${file##*/}"
  done
  echo libnvidia-opencl.so.1 >"$vendors/nvidia.icd"
  export OCL_ICD_VENDORS=$vendors/
}

find_devices() {
  local line id all=() gpus=()
  rm -f "$logs/devices.json"
  within 120 "$pack/bin/weft" devices --json "$logs/devices.json" || note failed "weft devices"
  [[ -e $logs/devices.json ]] || fail "cannot list the devices"
  while read -r line; do
    [[ $line =~ ^\"id\":\ \"(.*)\" ]] && id=${BASH_REMATCH[1]} && all+=("$id")
    # shellcheck disable=SC2034 # Parts read it.
    [[ $line =~ ^\"memory\":\ \"(.*)\" ]] && memory_of[$id]=${BASH_REMATCH[1]}
    # shellcheck disable=SC2034 # Parts read it.
    [[ $line =~ ^\"resident_groups\":\ ([0-9]+) ]] && resident_groups[$id]=${BASH_REMATCH[1]}
    [[ $line == '"cpu": false'* ]] && gpus+=("$id")
  done <"$logs/devices.json"
  for id in "${devices[@]}"; do
    [[ " ${all[*]} " == *" $id "* ]] || wrong_usage "no device '$id'; present are: ${all[*]:-none}"
  done
  ((${#devices[@]} > 0)) || devices=("${gpus[@]}")
  ((${#devices[@]} > 0)) || devices=("${all[@]}")
  ((${#devices[@]} > 0)) || fail "there is no device to check"
}

summarize() {
  local line
  local -A count=([passed]=0 [failed]=0 [not run]=0 [fell back]=0)
  while read -r line; do
    count[$line]=$((${count[$line]:-0} + 1))
  done <"$logs/tally"
  echo
  echo "${count[passed]} passed, ${count[failed]} failed, ${count[not run]} not run," \
    "${count[fell back]} right but wholly or partly on the CPU; $SECONDS s"
  echo "Logs: $logs"
  [[ ${count[failed]} == 0 && ${count[not run]} == 0 ]]
}

# shellcheck disable=SC2034 # Parts read $size.
devices=() names=() chosen=() logs='' seconds=480 size=default
jobs=$(($(nproc) / 4)) && jobs=$((jobs < 1 ? 1 : jobs > 4 ? 4 : jobs))
read_options "$@"
deadline=$seconds
prepare_environment
cat "$pack/version"
find_nvidia_opencl
find_devices

for part in "${chosen[@]}"; do
  for number in "${!devices[@]}"; do
    device=${devices[number]}
    printf '\n%s on %s\n' "$part" "$device"
    # A slow device must leave time for the others.
    deadline=$((SECONDS + (seconds - SECONDS) / (${#devices[@]} - number)))
    # shellcheck disable=SC1090
    (export WEFT_DEVICE=$device && source "${part_files[$part]}") || note failed "the part $part"
  done
done
summarize
