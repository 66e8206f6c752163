# shellcheck shell=bash
# Sourced by each adapter's `record`. Sets $prefix to where jitscope's C library is installed:
# $JITSCOPE_PREFIX, or what pkg-config knows, or else a build of this checkout.

prefix=${JITSCOPE_PREFIX:-$(pkg-config --variable=prefix jitscope 2>/dev/null || true)}
if [ -z "$prefix" ]; then
  checkout=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
  prefix=${CARGO_TARGET_DIR:-$checkout/target}/c-library
  CARGO_TERM_QUIET=$([ -d "$prefix" ] && echo true || echo false) \
    "$checkout/crates/jitscope-capi/install" "$prefix" >&2
fi
prefix=$(realpath "$prefix")
