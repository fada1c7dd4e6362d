# shellcheck shell=bash
# Makes sure that packages are there. They go by their Debian names everywhere.

# The folder that holds LLVM's bin, include and lib. Fails without Clang.
llvm_prefix() {
  local clang
  clang=$(command -v clang-22) && clang=$("$clang" -print-resource-dir) && echo "${clang%/lib*/clang/*}"
}

# Looks for a file of the package, so that a copy from any source counts.
have_package() {
  case $1 in
    llvm-22-dev) [[ -e $(llvm_prefix)/include/llvm/Plugins/PassPlugin.h ]] ;;
    libclang-22-dev) [[ -e $(llvm_prefix)/include/clang/Frontend/FrontendPluginRegistry.h ]] ;;
    libomp-22-dev) clang-22 -fopenmp -fsyntax-only -include omp.h -x c /dev/null ;;
    libclang-rt-22-dev) compgen -G "$(clang-22 -print-resource-dir)/lib/linux/libclang_rt.tsan*" ;;
    llvm-22-tools) [[ -x $(llvm_prefix)/bin/FileCheck && -x $(llvm_prefix)/bin/lit ]] ;;
    lld-22) [[ -x $(llvm_prefix)/bin/ld.lld ]] ;;
    libcli11-dev) clang-22 -E -include CLI/Version.hpp -x c++ /dev/null ;;
    nlohmann-json3-dev) clang-22 -E -include nlohmann/json_fwd.hpp -x c++ /dev/null ;;
    opencl-c-headers) clang-22 -E -include CL/cl.h -x c /dev/null ;;
    ocl-icd-libopencl1) PATH=$PATH:/sbin ldconfig -p | grep 'libOpenCL\.so\.1' ;;
    pocl-opencl-icd) compgen -G '/etc/OpenCL/vendors/pocl*.icd' ;;
    libgtest-dev) clang-22 -E -include gtest/gtest_prod.h -x c++ /dev/null ;;
    libhwloc-dev) clang-22 -E -include hwloc.h -x c /dev/null ;;
    libopenmpi-dev) OMPI_CC=clang-22 mpicc -E -include mpi.h -x c /dev/null && mpicc --showme ;;
    openmpi-bin) mpirun --version | grep 'Open MPI' ;;
    ninja-build) command -v ninja ;;
    qemu-user) command -v qemu-x86_64 ;;
    g++-aarch64-linux-gnu) command -v aarch64-linux-gnu-g++ ;;
    libtool) command -v libtoolize ;;
    dpkg-dev) command -v dpkg-shlibdeps ;;
    man-db) command -v man ;;
    libnanoflann-dev) clang-22 -E -include nanoflann.hpp -x c++ /dev/null ;;
    python3-venv) python3 -c 'import ensurepip' ;;
    *) type -P "$1" ;;
  esac >/dev/null 2>&1
}

is_debian_12() {
  grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release
}

# Fails if installing the given packages would remove others. Only another version of libomp may go,
# since Debian keeps one at a time.
check_removals() {
  local plan package
  plan=$(apt-get install --simulate --no-install-recommends "$@") || return
  while read -r package; do
    if [[ ! $package =~ ^libomp5?(-[0-9]+)?(-dev)?(:.*)?$ ]]; then
      echo "Installing $* would remove $package. Install them yourself, then run this again" >&2
      return 1
    fi
    echo "Replacing $package, since Debian keeps one version of libomp at a time" >&2
  done < <(awk '$1 == "Remv" || $1 == "Purg" { print $2 }' <<<"$plan")
}

# Installs those of the given packages that are missing, on Debian 12. Elsewhere it names them
# and exits.
require_packages() {
  local package missing=() as_root=()
  for package in "$@"; do
    have_package "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  ((EUID == 0)) || as_root=(sudo)
  if ! is_debian_12 || { ((EUID != 0)) && ! have_package sudo; }; then
    echo "Install these packages (Debian's names), then run this again: ${missing[*]}" >&2
    exit 1
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq || echo "Going on with the package lists at hand" >&2
  check_removals "${missing[@]}" || exit 1
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends "${missing[@]}" >&2
}

# Puts AArch64's libomp.so in a folder, on Debian 12. Debian has no cross package of it, so apt gets
# lists of its own for arm64: that needs no root, and adds no architecture to the system.
unpack_aarch64_libomp() (
  local folder=$1 scratch apt
  [[ ! -e $folder/libomp.so ]] || return 0
  is_debian_12 && scratch=$(mktemp -d) || return
  trap 'rm -rf "$scratch"' EXIT
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o Dir::State::Lists="$scratch/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$scratch")
  # Run as root, apt downloads as a user of its own.
  ((EUID != 0)) || chown _apt "$scratch"
  mkdir -p "$scratch/lists/partial" "$folder" && cd "$scratch" &&
    "${apt[@]}" update && "${apt[@]}" download libomp5-19 && dpkg-deb --extract ./*.deb files &&
    cp files/usr/lib/llvm-19/lib/libomp.so.5 "$folder" && ln -sf libomp.so.5 "$folder/libomp.so"
)
