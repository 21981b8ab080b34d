# Shared by the scripts, bench/run and .ci/run. Progress goes to standard error.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${ONNXLENS_CACHE:-$root/.cache}

fail() {
  echo "$*" >&2
  exit 1
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# install_packages JOB... installs what packages.txt lists for these jobs and the machine lacks.
install_packages() {
  command -v apt-get >/dev/null || return 0 # Elsewhere, CMake says what is missing.
  local wanted missing
  wanted=$(awk -v jobs=" $* " 'index(jobs, " " $1 " ") { print $2 }' "$root/scripts/packages.txt" | sort -u)
  missing=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | awk '$1 == "installed" { print $2 }' | sort -u |
    comm -13 - <(echo "$wanted") | xargs)
  [ -n "$missing" ] || return 0
  [ "$(id -u)" = 0 ] || command -v sudo >/dev/null || fail "As root, run: apt-get install $missing"
  echo "Installing $missing" >&2
  # Standard input may be a model, so apt must not read it.
  as_root apt-get update -qq </dev/null >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing </dev/null >&2
}

# build FOLDER TARGET [CMAKE OPTION...] configures if there is no build yet or there are options, and builds.
build() {
  local folder=$root/$1 target=$2 generator=()
  shift 2
  [ -f "$folder/CMakeCache.txt" ] || generator=(-G Ninja)
  if [ $# -gt 0 ] || { [ ! -f "$folder/build.ninja" ] && [ ! -f "$folder/Makefile" ]; }; then
    cmake -S "$root" -B "$folder" "${generator[@]}" --log-level=WARNING "$@" </dev/null >/dev/null
  fi
  cmake --build "$folder" --target "$target" --parallel "$(nproc)" </dev/null |
    sed -u '/Re-checking globbed directories/d; /^ninja: no work to do/d' >&2
}

# install_environment NAME keeps a conda-forge environment in $cache/NAME with the packages of NAME.txt.
install_environment() {
  local list=$root/scripts/$1.txt folder=$cache/$1
  cmp -s "$list" "$folder/$1.txt" && return 0
  command -v micromamba >/dev/null || fail "The $1 come from conda-forge: install micromamba, or set ONNXLENS_${1^^}."
  echo "Installing the $1 in $folder" >&2
  micromamba create -q -y --log-level error -p "$folder" --override-channels -c conda-forge $(grep -v '^#' "$list") >&2 ||
    fail "micromamba cannot install the packages of scripts/$1.txt."
  cp "$list" "$folder/$1.txt"
}

# Sets $peers to the environment of peers.txt. ONNXLENS_PEERS names a ready one.
find_peers() {
  peers=${ONNXLENS_PEERS:-$cache/peers}
  [ -n "${ONNXLENS_PEERS:-}" ] || install_environment peers
}

# Sets $exporters to the environment of exporters.txt. ONNXLENS_EXPORTERS names a ready one.
find_exporters() {
  exporters=${ONNXLENS_EXPORTERS:-$cache/exporters}
  [ -n "${ONNXLENS_EXPORTERS:-}" ] || install_environment exporters
}

# Installs what checks and tests the page's script. Building needs none of it.
install_page_tools() {
  command -v npm >/dev/null || fail "The page's checks need Node.js 20 or later, with npm."
  local folder=$root/export/page
  [ "$folder/node_modules/.package-lock.json" -nt "$folder/package-lock.json" ] ||
    npm --prefix "$folder" ci --silent --ignore-scripts >&2
}

# run_tests FOLDER runs the library's tests and the command's on one build.
run_tests() {
  # Debian's pytest-3 is bound to the system's Python, which need not be the first on the path.
  local pytest=(python3 -m pytest)
  ! command -v pytest-3 >/dev/null || pytest=(pytest-3)
  ctest --test-dir "$root/$1" --parallel "$(nproc)" --output-on-failure --no-tests=error
  ONNXLENS=$root/$1/onnxlens "${pytest[@]}" -q "$root/tests/cli"
}
