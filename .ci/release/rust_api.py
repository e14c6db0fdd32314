"""Usage: rust_api.py OLD NEW CRATE... Fails unless each crate's API in the folder OLD stands in NEW.

The folders hold rustdoc's JSON. An API becomes a set of promises, which may only grow. An addition
that breaks callers, such as a field of an exhaustive struct, changes a promise that lists them all.
"""

import json
import sys
from pathlib import Path

# Implemented by the compiler, and not to be named on stable Rust.
UNSTABLE_TRAITS = {"Freeze", "UnsafeUnpin", "StructuralPartialEq", "TrivialClone"}


def kind_of(tagged):
    """The tag and contents of one of rustdoc's enums."""
    return (tagged, None) if isinstance(tagged, str) else next(iter(tagged.items()))


class Api:
    def __init__(self, path):
        self.crate = json.loads(path.read_text())
        self.promises = set()
        self.add(self.item(self.crate["root"]), path.stem)

    def item(self, number):
        return self.crate["index"].get(str(number))

    def items(self, numbers):
        return [item for item in map(self.item, numbers) if item]

    def name(self, number):
        """Crate and name alone, so that an item may move between private modules."""
        path = self.crate["paths"][str(number)]["path"]
        return f"{path[0]}::{path[-1]}"

    def show(self, value, self_type="Self"):
        """A type, bound or list of generics as text, without rustdoc's numbers and elided lifetimes."""
        if isinstance(value, list):
            return ", ".join(filter(None, (self.show(part, self_type) for part in value)))
        if not isinstance(value, dict):
            return "" if value in (None, "'_") else str(value)
        if value == {"generic": "Self"}:
            return self_type
        if "id" in value:
            arguments = self.show(value["args"], self_type)
            return self.name(value["id"]) + (f"<{arguments}>" if arguments else "")
        parts = []
        for key, part in value.items():
            text = self.show(part, self_type) if part is not False else ""
            is_plain = key in ("resolved_path", "primitive", "generic", "type", "angle_bracketed", "args")
            if text:
                parts.append(key if part is True else text if is_plain else f"{key}({text})")
        return " ".join(parts)

    def promise(self, path, text):
        self.promises.add(f"{path}: {text}".strip())

    def add(self, item, path, self_type="Self"):
        kind, inner = kind_of(item["inner"])
        show = lambda value: self.show(value, self_type)
        is_exhaustive = "non_exhaustive" not in json.dumps(item["attrs"])
        generics = show(inner.get("generics")) if isinstance(inner, dict) else ""
        self.promise(path, f"{kind} {generics}")

        if kind == "module":
            self.add_module(inner, path)
        elif kind == "function":
            inputs = [("self: " if name == "self" else "") + show(of) for name, of in inner["sig"]["inputs"]]
            header = {key: inner["header"][key] for key in ("is_unsafe", "is_async")}
            self.promise(path, f"fn({', '.join(inputs)}) -> {show(inner['sig']['output'])} {show(header)}")
            if inner["header"]["is_const"]:
                self.promise(path, "is const")
        elif kind in ("struct", "variant"):
            self.add_fields(inner["kind"], path, is_exhaustive)
        elif kind == "struct_field":
            self.promise(path, f"is {show(inner)}")
        elif kind == "enum":
            self.add_variants(self.items(inner["variants"]), path, is_exhaustive)
        elif kind == "trait":
            self.add_trait(inner, path)
        elif kind in ("constant", "static", "type_alias", "assoc_const", "assoc_type"):
            self.promise(path, f"is {show(inner['type'])} {show(inner.get('bounds'))}")
        elif kind != "macro":
            sys.exit(f"{path}: items of the kind {kind} are not compared yet")

        if kind in ("struct", "enum", "trait"):
            for block in self.items(inner["implementations" if kind == "trait" else "impls"]):
                self.add_impl(block["inner"]["impl"], path)

    def add_module(self, module, path):
        if path.endswith("::internal"):
            return  # What one of our crates offers to another is no promise.
        for item in self.items(module["items"]):
            use = item["inner"].get("use")
            if not use:
                self.add(item, f"{path}::{item['name']}")
            elif target := self.item(use["id"]):
                self.add(target, path if use["is_glob"] else f"{path}::{use['name']}")
            else:
                self.promise(f"{path}::{use['name']}", f"is {self.name(use['id'])}")

    def add_fields(self, shape, path, is_exhaustive):
        kind, inner = kind_of(shape)
        if isinstance(inner, dict):
            numbers, has_private = inner["fields"], inner["has_stripped_fields"]
        else:
            numbers, has_private = inner or [], None in (inner or [])
        fields = self.items(numbers)
        for field in fields:
            self.add(field, f"{path}.{field['name']}")
        if is_exhaustive and not has_private:
            self.promise(path, f"is {kind} with only the fields {sorted(field['name'] for field in fields)}")

    def add_variants(self, variants, path, is_exhaustive):
        can_be_cast = all(variant["inner"]["variant"]["kind"] == "plain" for variant in variants)
        value = -1
        for variant in variants:
            self.add(variant, f"{path}::{variant['name']}")
            stated = variant["inner"]["variant"]["discriminant"]
            value = int(stated["value"]) if stated else value + 1
            if can_be_cast:
                self.promise(f"{path}::{variant['name']}", f"casts to {value}")
        if is_exhaustive:
            self.promise(path, f"has only the variants {sorted(variant['name'] for variant in variants)}")

    def add_trait(self, trait, path):
        required = []
        for item in self.items(trait["items"]):
            self.add(item, f"{path}::{item['name']}")
            kind, inner = kind_of(item["inner"])
            if not inner[{"function": "has_body", "assoc_const": "value", "assoc_type": "type"}[kind]]:
                required.append(item["name"])
        self.promise(path, f"requires only {sorted(required)} {self.show(trait['bounds'])}")
        if trait["is_dyn_compatible"]:
            self.promise(path, "can be dyn")

    def add_impl(self, block, path):
        if block["blanket_impl"] or block["is_negative"]:
            return
        self_type, members = self.show(block["for"]), self.items(block["items"])
        if block["trait"]:
            if self.name(block["trait"]["id"]).split("::")[-1] in UNSTABLE_TRAITS:
                return
            path = f"<{self_type} as {self.show(block['trait'], self_type)}>"
            self.promise(path, f"is implemented {self.show(block['generics'], self_type)}")
            members = [member for member in members if "assoc_type" in member["inner"]]
        for member in members:
            self.add(member, f"{path}::{member['name']}", self_type)


old_folder, new_folder, *crates = sys.argv[1:]
is_broken = False
for crate in crates:
    old, new = (Api(Path(folder, f"{crate}.json")).promises for folder in (old_folder, new_folder))
    for promise in sorted(old - new):
        print(f"the Rust API no longer keeps: {promise}", file=sys.stderr)
    print(f"{crate}: {len(old & new)} of {len(old)} promises are kept")
    is_broken |= not old <= new
sys.exit(is_broken)
