# shellcheck shell=bash
# Builds Weft in $WEFT_BUILD_DIR, by default ./build. Sets $root and $build.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$(realpath -m "${WEFT_BUILD_DIR:-$root/build}")

# shellcheck source=scripts/lib/packages.sh
source "$root/scripts/lib/packages.sh"

# $WEFT_CMAKE_FLAGS holds further arguments for CMake's configure step.
build_weft() {
  require_packages clang-22 llvm-22-dev libclang-22-dev libomp-22-dev cmake ninja-build || return
  require_packages libcli11-dev nlohmann-json3-dev opencl-c-headers || return
  local flags
  read -ra flags <<<"${WEFT_CMAKE_FLAGS:-}"
  [[ -e $build/CMakeCache.txt ]] || flags+=(-G Ninja)
  cmake -S "$root" -B "$build" "${flags[@]}" >/dev/null &&
    cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" >&2
}
