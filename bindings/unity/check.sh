#!/usr/bin/env bash
# Usage: check.sh ARCHIVE HASHES. Compiles the Unity package in ARCHIVE, and runs its C# layer on .NET and on Mono.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
hashes=$(realpath "$2")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
python3 -B "$here/tools/generate.py" --check
tar -xzf "$1" -C "$scratch"
cd "$scratch"
runtime=package/Runtime
export LD_LIBRARY_PATH=$scratch/$runtime/Plugins/Linux DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1

# The compiler is called itself, which needs no project and no NuGet. Unity has C# 9.
root=$(dirname "$(realpath "$(command -v dotnet)")")
compilers=("$root"/sdk/*/Roslyn/bincore/csc.dll)
compile() {
  dotnet "${compilers[-1]}" -nologo -noconfig -nostdlib -langversion:9 -optimize -warnaserror -warn:9 "${framework[@]}" "$@"
}

check() {
  compile -t:library -unsafe -doc:Throng.xml -out:Throng.dll "$runtime"/Core/*.cs
  compile -t:library -out:UnityEngine.dll "$here/tests/UnityEngine.cs"
  compile -t:library -doc:Throng.AI.xml -r:Throng.dll -r:UnityEngine.dll -out:Throng.AI.dll "$runtime"/Components/*.cs
  compile -r:Throng.dll -out:Program.exe "$here/tests/Program.cs"
  "$1" Program.exe | cmp - "$hashes"
  echo "C#: the tests pass on $1, with Rust's hashes"
}

references=("$root"/packs/Microsoft.NETCore.App.Ref/*/ref/net*)
framework=("${references[-1]}"/*.dll)
framework=("${framework[@]/#/-r:}")
version=${references[-1]##*/net}
echo "{\"runtimeOptions\": {\"framework\": {\"name\": \"Microsoft.NETCore.App\", \"version\": \"$version.0\"}}}" \
  >Program.runtimeconfig.json
check dotnet

framework=(-r:/usr/lib/mono/4.5/{mscorlib,System,System.Core}.dll)
check mono
