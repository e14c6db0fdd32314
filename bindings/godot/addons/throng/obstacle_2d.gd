class_name ThrongObstacle2D
extends Node2D
## Something in the agents' way, which moves with this node.

## Whether it is in the way at all. Turn a door off to open it.
@export var enabled: bool = true
## Whether it cuts a hole in the mesh, so that routes go round it. If not, agents only dodge it.
@export var carve_navigation_mesh: bool = false
## Whether there is no hole while it moves.
@export var carve_only_stationary: bool = false
## In pixels, unless it has a size or vertices.
@export var radius: float = 16.0
## Makes it a box about this node.
@export var size: Vector2
## Makes it an outline through these points.
@export var vertices: PackedVector2Array
## The avoidance layers that it is on.
@export_flags_avoidance var avoidance_layers: int = 1

## How the game is moving a round obstacle, so that agents dodge it in time.
var velocity: Vector2
## Its place in the world's server.
var part: ThrongPart = ThrongPart.new(_describe)


func _notification(what: int) -> void:
	if part != null:
		part.notice(self, what)


func _describe() -> Array:
	if not enabled or is_zero_approx(global_transform.determinant()):
		return []
	var outline: PackedVector2Array = vertices
	if size != Vector2():
		outline = [-size / 2.0, size * Vector2(0.5, -0.5), size / 2.0, size * Vector2(-0.5, 0.5)]
	var world: ThrongWorld = part.world
	var settings: Dictionary = {
		position = world.to_metres(global_position if outline.is_empty() else Vector2()),
		radius = radius / world.pixels_per_metre,
		vertices = PackedVector3Array(Array(global_transform * outline).map(world.to_metres)),
	}
	if carve_navigation_mesh:
		return ["carver", settings.merged({only_when_stationary = carve_only_stationary})]
	settings.merge({velocity = world.to_metres(velocity), avoidance_layers = avoidance_layers})
	return ["obstacle", settings]
