#!/bin/sh
# Copies the package into a folder, with an extension that reports coverage and traps on overflow.
# Usage: fuzz/build.sh FOLDER, then run fuzz/fuzz.py with PYTHONPATH=FOLDER.
set -eu
folder=$(realpath -m "$1")
cd "$(dirname "$0")/.."
mkdir -p "$folder"
rm -rf "$folder/rewright"
cp -r python/rewright "$folder"
# Naming the target keeps the flags away from build scripts, which have no libFuzzer to link to.
target=$(rustc --print host-tuple)
export CARGO_PROFILE_QUICK_OPT_LEVEL=1 CARGO_PROFILE_QUICK_OVERFLOW_CHECKS=true
export RUSTFLAGS="-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table"
cargo build --profile quick --target "$target" --target-dir "$folder/target" \
    -p rewright-bindings --features pyo3/extension-module
cp "$folder/target/$target/quick/lib_native.so" "$folder/rewright/_core/_native.abi3.so"
