"""What C's names and types are called in C#."""

import re
from html import escape

from header import Item

# By the prefix of their constants. A longer prefix comes before one that it starts with.
ENUMS = {
    "PRESET": "Preset",
    "MOVEMENT": "Movement",
    "BODY": "Body",
    "STATUS": "AgentStatus",
    "DETAIL": "Detail",
    "CARVER": "CarverShape",
    "SIMD": "Simd",
    "EVENT": "EventKind",
    "FORMATION": "Formation",
    "GROUP_STATUS": "GroupStatus",
    "OBSTACLE": "ObstacleShape",
    "ORDER": "OrderKind",
    "FACING": "Facing",
    "PLANNER_LIMIT": "PlannerLimit",
    "PLANNER": "Planner",
    "PATH": "PathStatus",
    "MISFIT": "MisfitKind",
    "WITHHELD": "Withheld",
}

# Handles of objects that must be freed, which become classes, by the prefix of their functions.
OWNED = {
    "crowd": "ThrongCrowd",
    "level": "ThrongLevel",
    "mesh_data": "ThrongMeshData",
    "path": "ThrongPath",
    "snapshot": "ThrongSnapshot",
}

# What the parameters of these names mean, though C gives them as `uint32_t`.
FLAGS = "enabled flip in_range is_platform is_same join keep_in loaded vehicle watched would_cut_off z_up"
PARAMETERS = dict.fromkeys(FLAGS.split(), "bool") | {
    "detail": "Detail",
    "facing": "Facing",
    "last_limit": "PlannerLimit",
    "limit": "PlannerLimit",
    "planner": "Planner",
    "preset": "Preset",
    "status": "PathStatus",
}

TYPES = {
    "char": "byte",
    "float": "float",
    "int32_t": "int",
    "size_t": "UIntPtr",
    "uint8_t": "byte",
    "uint32_t": "uint",
    "uint64_t": "ulong",
    # System.IO and UnityEngine have the plain names.
    "ThrongPath": "NavPath",
    "ThrongEvent": "AgentEvent",
}


def pascal(name: str) -> str:
    return name.title().replace("_", "")


def camel(name: str) -> str:
    return "@event" if name == "event" else name[0] + pascal(name)[1:]


def type_name(c_type: str) -> str:
    return TYPES.get(c_type) or c_type.removeprefix("Throng")


def enum_of(constant: str) -> tuple[str, str] | None:
    """The enum of a constant without its `THRONG_`, and the rest of its name."""
    prefixes = [prefix for prefix in ENUMS if constant.startswith(prefix + "_")]
    return (ENUMS[prefixes[0]], constant[len(prefixes[0]) + 1 :]) if prefixes else None


def field_type(field: Item) -> str:
    named = re.match(r"(?:A )?`THRONG_(\w+)`", field.doc)
    enum = enum_of(named[1]) if named else None
    if field.type == "uint32_t" and field.doc.startswith("Whether"):
        return "bool"
    return enum[0] if enum else type_name(field.type)


def parameter_type(parameter: Item) -> str:
    return PARAMETERS.get(parameter.name, "uint") if parameter.type == "uint32_t" else type_name(parameter.type)


def summary(doc: str) -> str:
    return "/// <summary>" + re.sub(r"`(.*?)`", r"<c>\1</c>", escape(doc, quote=False)) + "</summary>"
