class_name ThrongSurface2D
extends Node2D
## Ground to walk on in 2D, taken from a [NavigationPolygon]. Do not scale it.

## A polygon that Godot has baked. Its [code]agent_radius[/code] is what holes grow by.
@export var navigation_polygon: NavigationPolygon:
	set(value):
		navigation_polygon = value
		_is_outdated = true
## Whether agents see it.
@export var enabled: bool = true
## Agents use it if they share one of these layers.
@export_flags_2d_navigation var navigation_layers: int = 1
## The number by which agents of one size choose their surface.
@export_range(0, 65535) var agent_type: int = 0

## Its place in the world's server.
var part: ThrongPart = ThrongPart.new(_describe)

var _mesh: ThrongMesh
var _is_outdated: bool = false


func _notification(what: int) -> void:
	if part != null:
		part.notice(self, what)


func _enter_tree() -> void:
	add_to_group(ThrongWorld.SURFACES)


## The world calls this if a node needs ground before this one is ready.
func join_early() -> void:
	part.notice(self, NOTIFICATION_POST_ENTER_TREE)


func _describe() -> Array:
	if _is_outdated:
		_is_outdated = false
		_mesh = null if navigation_polygon == null else _convert(navigation_polygon)
	var settings: Dictionary = {
		position = part.world.to_metres(global_position),
		rotation = Quaternion(Vector3.UP, -global_rotation),
		route_layers = navigation_layers,
		enabled = enabled,
	}
	return [] if _mesh == null else ["surface", _mesh, settings]


func _convert(polygon: NavigationPolygon) -> ThrongMesh:
	var vertices: PackedVector3Array = Array(polygon.vertices).map(part.world.to_metres)
	var polygons: Array[PackedInt32Array] = []
	for index: int in polygon.get_polygon_count():
		polygons.append(polygon.get_polygon(index))
	var radius: float = polygon.agent_radius / part.world.pixels_per_metre
	var settings: Dictionary = {agent_type = agent_type, radius = radius, cell_size = 0.2}
	return ThrongMesh.from_polygons(vertices, polygons, settings)
