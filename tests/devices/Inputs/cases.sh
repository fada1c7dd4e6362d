set -euo pipefail
"$1/tests/support/weft-device-tests" --gtest_filter="$2" |
  awk '{ print } /PASSED.* [1-9]/ { passed = 1 } END { exit !passed }'
