"""Reads the C header that cbindgen writes."""

import re
from dataclasses import dataclass

DOC = r"((?:^ *//.*\n)*)"


@dataclass
class Item:
    """A constant, a field or a parameter."""

    name: str
    # C's, without `struct`, `const` and `*`. For a constant, its value.
    type: str
    doc: str = ""
    is_pointer: bool = False
    is_const: bool = False
    length: int = 0


@dataclass
class Compound:
    """A struct with its fields, or a function with its parameters."""

    name: str
    doc: str
    items: list[Item]


@dataclass
class Header:
    constants: list[Item]
    results: list[Item]
    structs: dict[str, Compound]
    functions: list[Compound]


def prose(comment: str) -> str:
    return " ".join(re.sub(r"^ *//", "", comment, flags=re.M).split())


def declared(text: str, doc: str = "") -> Item:
    match = re.fullmatch(r"(const )?(?:struct )?(\w+) (\*)?(\w+)(?:\[(\d+)\])?", text.strip())
    if not match:
        raise SystemExit(f"cannot read the declaration `{text}`")
    const, kind, pointer, name, length = match.groups()
    return Item(name, kind, prose(doc), bool(pointer), bool(const), int(length or 0))


def read(text: str) -> Header:
    def find(pattern: str, within: str = text) -> list[tuple[str, ...]]:
        return re.findall(DOC + pattern, within, re.M)

    structs = {
        name: Compound(name, prose(doc), [declared(field, about) for about, field in find(r"^ +(\w.*);", body)])
        for doc, name, body in find(r"^typedef struct (\w+) \{\n((?: .*\n)*)")
    }
    functions = [
        Compound(name, prose(doc), [declared(parameter) for parameter in parameters.split(",")])
        for doc, name, parameters in find(r"^ThrongResult (throng_\w+)\(([^)]*)\);")
    ]
    # All but `throng_last_error` return a result.
    if len(functions) != len(re.findall(r"^\w.*[ *]throng_\w+\(", text, re.M)) - 1:
        raise SystemExit("a function of the header has a form that is not read")
    return Header(
        [Item(name, value, prose(doc)) for doc, name, value in find(r"^#define THRONG_(\w+) (\d+)")],
        [Item(name, value, prose(doc)) for doc, name, value in find(r"^ +THRONG_RESULT_(\w+) = (\d+)")],
        structs,
        functions,
    )
