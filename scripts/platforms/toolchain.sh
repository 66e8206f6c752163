# shellcheck shell=bash
# Builds for other platforms from Linux x86-64. Source it after common.sh.
: "${tools:?}"

# Node 18, the oldest that jitscope supports, needs this one too.
oldest_glibc=2.28

# Puts a Rust on PATH that compiles the standard library for any target, since only its source can be
# had wherever conda-forge can. It is a copy of the installed one, which stays as it is.
use_rust_for_any_target() {
  local version sysroot copy
  version=$(rustc --version | cut -d' ' -f2)
  copy=$tools/rust-$version
  if [ ! -d "$copy" ]; then
    sysroot=$(rustc --print sysroot)
    conda_create rust-src --no-deps "rust-src=$version"
    rm -rf "$copy.new" && mkdir "$copy.new"
    cp -a "$sysroot"/{bin,lib} "$copy.new"
    cp -RL "$tools/rust-src/lib/rustlib/src" "$copy.new/lib/rustlib"
    mv "$copy.new" "$copy"
  fi
  export PATH=$copy/bin:$PATH RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std,panic_abort
  # Rustup would set this, and the tool that strips binaries for macOS needs it.
  export LD_LIBRARY_PATH=$copy/lib
  export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}/platforms
  export CARGO_PROFILE_DEV_DEBUG=false CARGO_PROFILE_RELEASE_STRIP=symbols
}

# use_zig RUST_TARGET ZIG_TARGET: Zig brings each system's C library, so no SDK is needed.
use_zig() {
  need_pypi zig ziglang==0.15.2 cargo-zigbuild==0.24.1
  local wrapper=$tools/zig/$2 name=${1//-/_} zig="PATH=\"$tools/zig/bin:\$PATH\" exec cargo-zigbuild zig"
  if [ ! -x "$wrapper-ar" ]; then
    printf '#!/bin/sh\n%s cc -- -target %s -fno-sanitize=all "$@"\n' "$zig" "$2" >"$wrapper-cc"
    printf '#!/bin/sh\n%s ar -- "$@"\n' "$zig" >"$wrapper-ar"
    chmod +x "$wrapper"-{cc,ar}
  fi
  export "CC_$name=$wrapper-cc" "AR_$name=$wrapper-ar" "CARGO_TARGET_${name^^}_LINKER=$wrapper-cc"
}

use_mingw() {
  need_debian x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32
  local library name
  library=$(rustc --print sysroot)/lib/rustlib
  mkdir -p "$library/$1/lib"
  # Cargo builds the standard library without these.
  for name in rsbegin rsend; do
    [ -f "$library/$1/lib/$name.o" ] || rustc --target "$1" --emit=obj -Copt-level=2 \
      -o "$library/$1/lib/$name.o" "$library/src/rust/library/rtstartup/$name.rs"
  done
}

# use_linker TARGET
use_linker() {
  local cpu=${1%%-*} name=${1//-/_}
  case $1 in
  *-linux-gnu) use_zig "$1" "$cpu-linux-gnu.$oldest_glibc" ;;
  *-linux-musl)
    use_zig "$1" "$cpu-linux-musl"
    export "CARGO_TARGET_${name^^}_RUSTFLAGS=-Clink-self-contained=no"
    ;;
  *-apple-darwin) use_zig "$1" "$cpu-macos.11.0-none" ;;
  *-windows-gnu) use_mingw "$1" ;;
  esac
}

# rust_target PLATFORM, which is named as npm names it.
rust_target() {
  case $1 in
  linux-x64) echo x86_64-unknown-linux-musl ;;
  linux-arm64) echo aarch64-unknown-linux-musl ;;
  darwin-x64) echo x86_64-apple-darwin ;;
  darwin-arm64) echo aarch64-apple-darwin ;;
  win32-x64) echo x86_64-pc-windows-gnu ;;
  *) fail "there is no platform $1" ;;
  esac
}

# build_addon TARGET PROFILE: prints the path of the result.
build_addon() (
  use_linker "$1"
  [ "$1" != x86_64-unknown-linux-gnu ] || unset CARGO_UNSTABLE_BUILD_STD
  # A static C library cannot be loaded into a program.
  [[ $1 != *-musl ]] || export RUSTFLAGS="-Clink-self-contained=no -Ctarget-feature=-crt-static"
  cargo build --locked --profile "$2" --package jitscope-node --target "$1"
  find "$CARGO_TARGET_DIR/$1/${2/#dev/debug}" -maxdepth 1 -regex '.*jitscope_node\.\(so\|dylib\|dll\)'
)

# build_command TARGET PROFILE [ADDON_PROFILE]: prints the path of the result. For Linux it has both addons.
build_command() (
  JITSCOPE_ADDON=$(build_addon "$1" "${3:-release}")
  [[ $1 != *-musl ]] || JITSCOPE_GLIBC_ADDON=$(build_addon "${1%-musl}-gnu" "${3:-release}")
  export JITSCOPE_ADDON JITSCOPE_GLIBC_ADDON
  use_linker "$1"
  # Optimising the readers of logs pays only under QEMU.
  local settings=(--config=profile.dev.package.jitscope-{analysis,recording,tracejson,report,v8log}.opt-level=0)
  [[ $1 != aarch64-*-linux-* ]] || settings=()
  cargo build --locked --profile "$2" --package jitscope-cli --target "$1" "${settings[@]}"
  find "$CARGO_TARGET_DIR/$1/${2/#dev/debug}" -maxdepth 1 -regex '.*/jitscope\(\.exe\)?'
)
