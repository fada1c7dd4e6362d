#!/usr/bin/env bash
# Stands in for an offload build: logs how it was run, and writes statistics if asked to.
# $1 is the log. $2 is printed, or the variable that it names after a `$`.

echo "$OMP_NUM_THREADS $WEFT_PLACE${WEFT_STATS:+ recorded}${WEFT_TRACE:+ traced}" >>"$1"
printf '<%s>' "${@:3}" "$(cat)" >"$1.input"
name=${2#$}
[[ $2 == \$* ]] && echo "${!name}" || echo "$2"

[[ $WEFT_PLACE == device ]] && device=${DEVICE_RUNS:-0} || device=0
[[ -z ${WEFT_STATS:-} ]] || cat >"$WEFT_STATS" <<END
{"version": 1, "device_busy_seconds": 0.0001,
 "kernels": [{"runs": {"device": $device}, "seconds": {"$WEFT_PLACE": 0.0001}}]}
END
