# workloads.sh PROGRAM: it must pass its own checks and print the same, however it is split.
set -eu
want=$(OPENCL_LAYERS='' "$1" small)
for memory in auto copy; do
  for setting in WEFT_SHARE={0,30,50,100} WEFT_PLACE={auto,corun}; do
    echo "$1 $memory $setting" >&2
    got=$(env WEFT_MEMORY=$memory "$setting" "$1" small)
    [[ $got == "$want" ]]
  done
done
