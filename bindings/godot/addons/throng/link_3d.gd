class_name ThrongLink3D
extends Node3D
## A jump, a ladder or a door: a straight way between two points of the mesh.

## Whether routes may use it.
@export var enabled: bool = true
## Whether it can also be crossed from its end to its start.
@export var bidirectional: bool = true
## Agents use it if they share one of these layers.
@export_flags_3d_navigation var navigation_layers: int = 1
## Where it starts, relative to this node.
@export var start_position: Vector3
## Where it ends, relative to this node, or to [member end_platform] if that is set.
@export var end_position: Vector3
## In metres. Agents cross it where it suits them.
@export var width: float = 0.0
## What its length is multiplied by in a route's cost, from 1.
@export var travel_cost: float = 1.0
## How many agents may be on it at once, or 0 for any number.
@export var capacity: int = 0
## How many seconds a crossing takes, or 0 for the agent's own speed.
@export var duration: float = 0.0
## The platform that it leads onto.
@export var end_platform: ThrongSurface3D:
	set(value):
		end_platform = value
		_has_platform = value != null
## Agents wait while its ends are more than this many metres apart. With 0 they never do.
@export var max_length: float = 0.0

## Its place in the world's server.
var part: ThrongPart = ThrongPart.new(_describe)

var _has_platform: bool = false


func _notification(what: int) -> void:
	if part != null:
		part.notice(self, what)


func _describe() -> Array:
	var platform: int = end_platform.part.id if is_instance_valid(end_platform) else 0
	if _has_platform and platform == 0:
		return []
	var settings: Dictionary = {
		from = to_global(start_position),
		to = to_global(end_position) if platform == 0 else end_position,
		to_platform = platform,
		max_length = max_length,
		width = width,
		enabled = enabled,
		two_way = bidirectional,
		route_layers = navigation_layers,
		cost = travel_cost,
		capacity = capacity,
		duration = duration,
	}
	return ["link", settings]
