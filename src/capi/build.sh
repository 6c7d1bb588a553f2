#!/usr/bin/env bash
# Builds libennead.so and libennead.a into target/release/c, or with --debug into target/debug/c.
# It needs Linux, a Rust toolchain, a C++ compiler and GNU binutils.
set -euo pipefail
cd "$(dirname "$0")/../.."

case "$*" in
  '') profile=release folder=release ;;
  --debug) profile=dev folder=debug ;;
  *)
    echo "usage: $0 [--debug]" >&2
    exit 2
    ;;
esac

# The crate types are named here and not in Cargo.toml, where every build would have to link them.
cargo rustc --locked --lib --profile "$profile" --no-default-features --features capi \
  --crate-type cdylib,staticlib -- -C link-arg=-Wl,-soname,libennead.so

target=$(cargo metadata --no-deps --format-version 1 | sed 's/.*"target_directory":"\([^"]*\)".*/\1/')
built=$target/$folder
work=$(mktemp -d "$built/c-XXXXXX")
trap 'rm -rf "$work"' EXIT

# Cargo's archive shows every symbol, and Luau's lua_* would clash with a host's Lua. So it is linked
# into one object, in which all but ours become local. Its section groups are dissolved, or the host's
# linker could drop one for a namesake of its own, which our local symbols would then not reach.
mapfile -t ours < <(nm --dynamic --defined-only --format=just-symbols "$built/libennead.so" | grep '^ennead_')
ld --relocatable --force-group-allocation --gc-sections "${ours[@]/#/--undefined=}" \
  --whole-archive "$built/libennead.a" -o "$work/ennead.o"
# The bitcode of Rust's standard library is no longer whole, and would crash any tool that read it.
objcopy --strip-debug --remove-section .llvmbc --remove-section .llvmcmd "$work/ennead.o"
# The statics of C++ templates are "unique" symbols, which objcopy makes local only once they are weak.
nm --defined-only "$work/ennead.o" | sed -n 's/.* u //p' >"$work/unique"
[[ ! -s $work/unique ]] || objcopy --weaken-symbols "$work/unique" "$work/ennead.o"
objcopy --wildcard --keep-global-symbol 'ennead_*' "$work/ennead.o"
ar crsD "$work/libennead.a" "$work/ennead.o"
cp "$built/libennead.so" "$work"

# A move leaves the old file whole for a program that has it loaded.
mkdir -p "$built/c"
mv "$work"/libennead.{so,a} "$built/c"
echo "built libennead.so and libennead.a in $built/c"
