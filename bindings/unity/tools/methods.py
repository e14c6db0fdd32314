"""Turns a C function into a safe method, by the header's conventions."""

import re

from header import Compound, Header, Item
from names import OWNED, camel, parameter_type, pascal, summary, type_name

NOUNS = "|".join([*OWNED, "agent", "carver", "group", "link", "obstacle", "surface"])


class Method:
    """Arrays become spans, outputs the result, and a failure an exception."""

    def __init__(self, header: Header, function: Compound) -> None:
        self.header = header
        self.function = function
        self.parameters: list[str] = []
        self.before: list[str] = []
        self.pins: list[str] = []
        self.arguments: list[str] = []
        self.alive: list[str] = []
        # Each with its type, its name and its value.
        self.outputs: list[tuple[str, str, str]] = []
        # Those that still wait for their count.
        self.spans: list[str] = []
        first = function.items[0]
        self.is_static = first.is_pointer or first.type not in OWNED.values()
        self.owner = type_name(function.items[-1].type if self.is_static else first.type)
        if not self.is_static:
            self.arguments.append("Handle")
            self.alive.append("this")
        for parameter in function.items[0 if self.is_static else 1 :]:
            if not parameter.is_pointer:
                self.add_value(parameter)
            elif parameter.is_const or parameter.name == "buffer":
                self.add_input(parameter)
            else:
                self.add_output(parameter)

    def is_sized(self, parameter: Item) -> bool:
        struct = self.header.structs.get(parameter.type)
        return struct is not None and struct.items[0].name == "size"

    def add_value(self, parameter: Item) -> None:
        name, kind = camel(parameter.name), parameter_type(parameter)
        if kind == "UIntPtr" and self.spans:
            first, *others = self.spans
            self.before += [f"Interop.SameLength({first}.Length, {span}.Length, nameof({span}));" for span in others]
            self.arguments.append(f"(UIntPtr){first}.Length")
            self.spans = []
        elif kind == "UIntPtr":
            self.parameters.append(f"int {name}")
            self.arguments.append(f"(UIntPtr)(uint){name}")
        elif parameter.type in OWNED.values():
            self.parameters.append(f"{kind} {name}")
            self.arguments.append(f"({name} ?? throw new ArgumentNullException(nameof({name}))).Handle")
            self.alive.append(name)
        else:
            self.parameters.append(f"{kind} {name}")
            self.arguments.append(f"{name} ? 1u : 0u" if kind == "bool" else name)

    def add_input(self, parameter: Item) -> None:
        name, kind = camel(parameter.name), parameter_type(parameter)
        if self.is_sized(parameter):
            is_optional = kind == "Filter" or re.search(r"\bnull (settings|options|order|stands)", self.function.doc, re.I)
            self.parameters.append(f"{kind}? {name}" if is_optional else f"in {kind} {name}")
            copy = f"{name}.GetValueOrDefault()" if is_optional else name
            self.before += [f"{kind} {name}Copy = {copy};", f"{name}Copy.Size = (uint)sizeof({kind});"]
            self.arguments.append(f"{name}.HasValue ? &{name}Copy : null" if is_optional else f"&{name}Copy")
            return
        if parameter.type == "char":
            self.parameters.append(f"string {name}")
            self.pins.append(f"fixed (byte* {name}Pointer = Interop.Utf8({name}, nameof({name})))")
        else:
            self.parameters.append(f"{'ReadOnlySpan' if parameter.is_const else 'Span'}<{kind}> {name}")
            # Mono's ReadOnlySpan cannot be pinned itself.
            first = f"&MemoryMarshal.GetReference({name})" if parameter.is_const else name
            self.pins.append(f"fixed ({kind}* {name}Pointer = {first})")
            self.spans.append(name)
        self.arguments.append(f"{name}Pointer")

    def add_output(self, parameter: Item) -> None:
        kind, local = parameter_type(parameter), camel(parameter.name + "_out")
        native, value = kind, local
        if parameter.type in OWNED.values():
            native, value = "Handle", f"new {kind}({local})"
        elif kind == "UIntPtr":
            kind, value = "int", f"checked((int){local})"
        elif kind == "bool":
            native, value = "uint", f"{local} != 0"
        self.before.append(f"{native} {local} = default;")
        if self.is_sized(parameter):
            self.before.append(f"{local}.Size = (uint)sizeof({kind});")
        self.arguments.append(f"&{local}")
        self.outputs.append((kind, camel(parameter.name), value))

    def name(self) -> str:
        """The handle's type tells what it is for, unless it makes one."""
        match = re.fullmatch(rf"throng_(?:({NOUNS})_)?([a-z]+)(\w*)", self.function.name)
        assert match, self.function.name
        noun, verb, rest = (pascal(part or "") for part in match.groups())
        makes_one = noun != self.owner and any(kind in (noun, noun + "Id") for kind, _, _ in self.outputs)
        return verb + (noun if makes_one else "") + rest

    def lines(self) -> list[str]:
        returned = self.outputs[:1] if len(self.outputs) == 1 or "bufferPointer" in self.arguments else []
        others = self.outputs[len(returned) :]
        parameters = self.parameters + [f"out {kind} {name}" for kind, name, _ in others]
        for index in reversed(range(len(parameters))):
            if "?" not in parameters[index]:
                break
            parameters[index] += " = null"
        kind = ("static " if self.is_static else "") + (returned[0][0] if returned else "void")
        call = f"Interop.Check(Native.{self.function.name}({', '.join(self.arguments)}));"
        body = [*self.before, *self.pins, "    " + call if self.pins else call]
        body += [f"GC.KeepAlive({name});" for name in self.alive]
        body += [f"{name} = {value};" for _, name, value in others]
        body += [f"return {value};" for _, _, value in returned]
        head = f"public {kind} {self.name()}({', '.join(parameters)})"
        return [summary(self.function.doc), head, "{", *("    " + line for line in body), "}"]
