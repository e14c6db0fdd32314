#!/usr/bin/env bash
# Usage: windows.sh CARGO-ARGUMENT... Runs Cargo for 64-bit Windows, with MinGW's compilers, and its programs under wine.
set -euo pipefail
tools=$(cd "$(dirname "$0")/.." && pwd)/target/tools/windows
target=x86_64-pc-windows-gnu cc=x86_64-w64-mingw32-gcc-posix cxx=x86_64-w64-mingw32-g++-posix
build_std=()
mkdir -p "$tools/static"

# Without a ready standard library, it is built from its sources.
if [[ ! -d $(rustc --print sysroot)/lib/rustlib/$target ]]; then
  if command -v micromamba >/dev/null; then
    [[ -d $tools/rust ]] || micromamba create -q -y -p "$tools/rust" -c conda-forge rust=1.94 rust-src=1.94 >&2
    export PATH=$tools/rust/bin:$PATH RUSTC_BOOTSTRAP=1 CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc
    rustlib=$tools/rust/lib/rustlib build_std=(-Zbuild-std)
    mkdir -p "$rustlib/$target/lib"
    for part in rsbegin rsend; do
      [[ -f $rustlib/$target/lib/$part.o ]] || rustc --target "$target" --emit obj \
        -o "$rustlib/$target/lib/$part.o" "$rustlib/src/rust/library/rtstartup/$part.rs"
    done
  else
    rustup target add "$target"
  fi
fi

# The linker finds this before the import library, so a game needs none of MinGW's DLLs.
ln -sf "$("$cxx" -print-file-name=libstdc++.a)" "$tools/static"
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS="-L $tools/static"
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_LINKER=$cc CC_x86_64_pc_windows_gnu=$cc CXX_x86_64_pc_windows_gnu=$cxx
export BINDGEN_EXTRA_CLANG_ARGS_x86_64_pc_windows_gnu=-I/usr/x86_64-w64-mingw32/include

if [[ $1 == test || $1 == run ]]; then
  # Rust's standard library calls this function, which wine 8 lacks.
  "$cc" -shared -x c - -o "$tools/bcryptprimitives.dll" -ladvapi32 <<'END'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T count) { return RtlGenRandom(bytes, count); }
END
  CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=$(command -v wine || echo /usr/lib/wine/wine64)
  export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER WINEPREFIX=$tools/wine WINEPATH=$tools WINEDEBUG=-all
fi
exec cargo "$1" --target "$target" ${build_std[@]+"${build_std[@]}"} "${@:2}"
