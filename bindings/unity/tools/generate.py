"""Writes the C# layer from the C header. With --check, it fails unless that is up to date."""

import sys
from pathlib import Path

from header import Compound, Header, Item, read
from methods import Method
from names import ENUMS, OWNED, camel, enum_of, field_type, parameter_type, pascal, summary, type_name

UNITY = Path(__file__).parent.parent

# Their arrays follow no convention, so Core/Bulk.cs has their methods.
WRITTEN_OUT = {
    "throng_crowd_find_agents_for_all",
    "throng_crowd_read_frame",
    "throng_crowd_spawn_many",
    "throng_level_get_warnings",
}


def block(head: list[str], parts: list[list[str]]) -> list[str]:
    lines = [line for part in parts for line in [*part, ""]][:-1]
    return [*head, "{", *(line and "    " + line for line in lines), "}"]


def enum(name: str, doc: str, values: list[Item]) -> list[str]:
    members = [[summary(value.doc), f"{pascal(value.name)} = {value.type},"] for value in values]
    return block([summary(doc), f"public enum {name} : uint"], members)


def constants(header: Header) -> list[list[str]]:
    groups: dict[str, list[Item]] = {name: [] for name in ENUMS.values()}
    loose = []
    for constant in header.constants:
        if found := enum_of(constant.name):
            groups[found[0]].append(Item(found[1], constant.type, constant.doc))
        else:
            loose.append([summary(constant.doc), f"public const uint {pascal(constant.name)} = {constant.type};"])
    return [
        enum("Result", "How a call went.", header.results),
        *(enum(name, f"The `THRONG_{prefix}_` constants.", groups[name]) for prefix, name in ENUMS.items()),
        block([summary("Areas and other plain numbers."), "public static class Constants"], loose),
    ]


def field(item: Item) -> list[str]:
    name, kind, hidden = pascal(item.name), field_type(item), camel(item.name)
    if item.name == "size":
        return ["internal uint Size;"]
    if item.length:
        at = f"{hidden}[Interop.Within(index, {item.length})]"
        return [
            f"private fixed {kind} {hidden}[{item.length}];",
            summary(item.doc),
            f"public {kind} Get{name[:-1]}(int index) => {at};",
            summary(item.doc),
            f"public void Set{name[:-1]}(int index, {kind} value) => {at} = value;",
        ]
    if kind == "bool":
        access = f"{{ readonly get => {hidden} != 0; set => {hidden} = value ? 1u : 0u; }}"
        return [f"private uint {hidden};", summary(item.doc), f"public bool {name} {access}"]
    return [summary(item.doc), f"public {kind} {name};"]


def defaults(name: str, function: Compound) -> list[str]:
    has_preset = len(function.items) == 3
    call = f"Native.{function.name}(&value, (UIntPtr)sizeof({name}){', preset' if has_preset else ''})"
    head = f"public static {name} Default({'Preset preset = Preset.Default' if has_preset else ''})"
    body = [f"{name} value = default;", f"Interop.Check({call});", "return value;"]
    return block([summary("With the default of every field, which `new` does not give."), head], [body])


def struct(header: Header, item: Compound) -> list[str]:
    name = type_name(item.name)
    head = [summary(item.doc), "[StructLayout(LayoutKind.Sequential)]", f"public unsafe partial struct {name}"]
    members = [field(each) for each in item.items]
    inits = [each for each in header.functions if each.name.endswith("_init") and each.items[0].type == item.name]
    members += [defaults(name, function) for function in inits]
    if item.items[0].name == "bits":
        head[-1] += f" : IEquatable<{name}>"
        members += [
            ["/// <inheritdoc/>", line]
            for line in [
                f"public bool Equals({name} other) => Bits == other.Bits;",
                f"public override bool Equals(object obj) => obj is {name} other && Equals(other);",
                "public override int GetHashCode() => Bits.GetHashCode();",
                f"public static bool operator ==({name} a, {name} b) => a.Bits == b.Bits;",
                f"public static bool operator !=({name} a, {name} b) => a.Bits != b.Bits;",
            ]
        ]
    return block(head, members)


def imports(header: Header) -> list[str]:
    def parameter(item: Item) -> str:
        kind = "Handle" if item.type in OWNED.values() else parameter_type(item).replace("bool", "uint")
        return f"{kind}{'*' if item.is_pointer else ''} {camel(item.name)}"

    attribute = '[DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]'
    calls = [f"Result {each.name}({', '.join(map(parameter, each.items))})" for each in header.functions]
    members = [[attribute, f"internal static extern {call};"] for call in ["byte* throng_last_error()", *calls]]
    return block(["internal static unsafe class Native"], members)


def classes(header: Header) -> list[list[str]]:
    plain = [each for each in header.functions if not each.name.endswith(("_init", "_destroy"))]
    methods = [Method(header, function) for function in plain if function.name not in WRITTEN_OUT]
    written = []
    for prefix, c_type in OWNED.items():
        name = type_name(c_type)
        own = [
            [f"private protected override void Destroy() => Native.throng_{prefix}_destroy(Handle);"],
            [f"internal {name}(Handle handle) : base(handle) {{ }}"],
        ]
        head = [summary(header.structs[c_type].doc), f"public sealed unsafe partial class {name} : NativeObject"]
        written.append(block(head, own + [method.lines() for method in methods if method.owner == name]))
    return written


def main() -> None:
    header = read((UNITY / "../c/include/throng.h").read_text())
    structs = [struct(header, item) for item in header.structs.values() if item.name not in OWNED.values()]
    for name, parts in [("Native", [imports(header)]), ("Types", constants(header) + structs), ("Objects", classes(header))]:
        usings = ["using System;", "using System.Runtime.InteropServices;"]
        head = ["// Generated from throng.h. To renew it: python3 bindings/unity/tools/generate.py", *usings, ""]
        text = "\n".join(block([*head, "namespace Throng"], parts)) + "\n"
        path = UNITY / f"package/Runtime/Core/{name}.g.cs"
        if "--check" not in sys.argv:
            path.write_text(text)
        elif path.read_text() != text:
            sys.exit(f"{path.name} is out of date: run bindings/unity/tools/generate.py")


if __name__ == "__main__":
    main()
