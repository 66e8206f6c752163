# shellcheck shell=bash
# Shared by the scripts in this folder. Sourcing it moves to the top of the checkout.
set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Tools that tests run live outside the checkout, so that every clone shares one copy.
tools=${JITSCOPE_TEST_TOOLS:-$HOME/.cache/jitscope-test}
mkdir -p "$tools"

fail() {
  echo "error: $*" >&2
  exit 1
}

# Builds the tests with Clippy as the compiler of our own crates. A separate `cargo clippy` would
# go through every dependency a second time. Incremental compilation would only slow a first build.
cargo_test() {
  CARGO_INCREMENTAL=0 RUSTC_WORKSPACE_WRAPPER=clippy-driver \
    cargo test --locked --workspace --all-features "$@"
}

# need_debian PROGRAM PACKAGE
need_debian() {
  command -v "$1" >/dev/null || install_debian "$@"
}

# install_debian WHAT PACKAGE
install_debian() {
  if [ "$(id -u)" != 0 ] || ! command -v apt-get >/dev/null; then
    fail "$1 is not installed. On Debian or Ubuntu: sudo apt-get install $2"
  fi
  # Linters run side by side, and apt allows one user at a time.
  flock "$tools" apt-get update -qq
  DEBIAN_FRONTEND=noninteractive flock "$tools" apt-get install -qq --yes --no-install-recommends "$2" >/dev/null
}

# need_conda FOLDER PROGRAM PACKAGE: puts a conda-forge package in $tools/FOLDER.
need_conda() {
  [ -x "$tools/$1/bin/$2" ] || conda_create "$1" "$3"
}

# conda_create FOLDER ARGUMENT...
conda_create() {
  local installer
  installer=$(command -v micromamba || command -v mamba || command -v conda) ||
    fail "installing ${*: -1} needs micromamba. To install that: bash <(curl -L https://micro.mamba.pm/install.sh)"
  rm -rf "${tools:?}/$1"
  "$installer" create --quiet --yes --prefix "$tools/$1" --override-channels -c conda-forge "${@:2}"
}

# need_pypi FOLDER PACKAGE...: puts PyPI packages in a virtual environment at $tools/FOLDER.
need_pypi() {
  local folder=$tools/$1
  shift
  [ "$(cat "$folder/packages" 2>/dev/null)" = "$*" ] && return
  python3 -c 'import ensurepip' 2>/dev/null || install_debian "Python's venv" python3-venv
  python3 -m venv --clear "$folder"
  "$folder/bin/pip" install --quiet "$@"
  echo "$*" >"$folder/packages"
}
