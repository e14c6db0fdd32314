class_name ThrongLink2D
extends Node2D
## A jump, a ladder or a door: a straight way between two points of the mesh.

## Whether routes may use it.
@export var enabled: bool = true
## Whether it can also be crossed from its end to its start.
@export var bidirectional: bool = true
## Agents use it if they share one of these layers.
@export_flags_2d_navigation var navigation_layers: int = 1
## Where it starts, relative to this node.
@export var start_position: Vector2
## Where it ends, relative to this node.
@export var end_position: Vector2
## In pixels. Agents cross it where it suits them.
@export var width: float = 0.0
## What its length is multiplied by in a route's cost, from 1.
@export var travel_cost: float = 1.0
## How many agents may be on it at once, or 0 for any number.
@export var capacity: int = 0
## How many seconds a crossing takes, or 0 for the agent's own speed.
@export var duration: float = 0.0

## Its place in the world's server.
var part: ThrongPart = ThrongPart.new(_describe)


func _notification(what: int) -> void:
	if part != null:
		part.notice(self, what)


func _describe() -> Array:
	var settings: Dictionary = {
		from = part.world.to_metres(to_global(start_position)),
		to = part.world.to_metres(to_global(end_position)),
		width = width / part.world.pixels_per_metre,
		enabled = enabled,
		two_way = bidirectional,
		route_layers = navigation_layers,
		cost = travel_cost,
		capacity = capacity,
		duration = duration,
	}
	return ["link", settings]
