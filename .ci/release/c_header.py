"""Usage: c_header.py OLD NEW. Fails unless every declaration of the header OLD stands in NEW."""

import re
import sys
from pathlib import Path


def promises(header):
    """What callers may rely on in a header that cbindgen wrote, as a set of sentences."""
    text = re.sub(r"//.*|/\*.*?\*/", "", header)
    found = {f"{name} is {value}" for name, value in re.findall(r"^#define (\w+) +(\S.*)", text, re.M)}
    text = " ".join(re.sub(r"^#.*", "", text, flags=re.M).split())

    for name, body in re.findall(r"enum (\w+)[^{;]*\{(.*?)\}", text):
        found |= {f"{name} has {value.strip()}" for value in body.split(",") if value.strip()}
    for name, body in re.findall(r"struct (\w+) \{(.*?)\}", text):
        fields = [field.strip() for field in body.split(";")[:-1]]
        found |= {f"field {place} of {name} is {field}" for place, field in enumerate(fields)}
        if fields[0] != "uint32_t size":
            found.add(f"{name} has {len(fields)} fields")

    text = re.sub(r"\{[^{}]*\}", "{}", text.replace('extern "C" {', ""))
    for declaration in text.split(";")[:-1]:
        # The names of parameters are no part of a call.
        found.add(re.sub(r"(?<=[ *])\w+(?=[,)])", "_", declaration.strip()))
    return found


old, new = (promises(Path(path).read_text()) for path in sys.argv[1:])
for promise in sorted(old - new):
    print(f"the C header no longer keeps: {promise}", file=sys.stderr)
print(f"C header: {len(old & new)} of {len(old)} promises are kept")
sys.exit(not old or not old <= new)
