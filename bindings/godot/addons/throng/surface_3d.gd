@tool
class_name ThrongSurface3D
extends Node3D
## Ground to walk on: baked from the nodes below it, or taken from a [NavigationMesh].
##
## It is baked when the game starts, unless it has a [member baked] mesh. Do not scale it.

## A bake has ended. If it has failed, the mesh is the one from before.
signal bake_finished

## What is baked.
enum Source { MESHES, COLLIDERS, BOTH }

## Bakes now, so that the mesh is saved with the scene.
@export_tool_button("Bake") var bake_button: Callable = bake
## The result of the last bake.
@export var baked: ThrongMesh:
	set(value):
		baked = value
		_show_in_editor()
## A mesh that Godot has baked, to take as it is. The bake settings below then do not apply.
@export var navigation_mesh: NavigationMesh:
	set(value):
		navigation_mesh = value
		if value != null and is_node_ready() and is_inside_tree():
			bake()
## Whether agents see it.
@export var enabled: bool = true
## Agents use it if they share one of these layers.
@export_flags_3d_navigation var navigation_layers: int = 1
## Whether it is walkable across the edges that it shares with others that have this set.
@export var use_edge_connections: bool = false
## The widest crack that is closed there, in metres.
@export_range(0.0, 10.0) var edge_connection_margin: float = 0.05
## Whether it carries those on it when it moves. Only links lead onto it.
@export var is_platform: bool = false
@export_group("Bake")
## Whether the meshes below it are baked, the shapes of static bodies, or both.
@export var source: Source = Source.COLLIDERS
## The physics layers whose bodies are baked.
@export_flags_3d_physics var collision_mask: int = 0xFFFFFFFF
## The number by which agents of one size choose their surface.
@export_range(0, 65535) var agent_type: int = 0
## How far the mesh keeps from walls and drops, in metres.
@export var agent_radius: float = 0.5
## The headroom needed, in metres.
@export var agent_height: float = 2.0
## The highest step, in metres.
@export var agent_max_climb: float = 0.75
## The steepest ground, in degrees.
@export_range(0.0, 89.0) var agent_max_slope: float = 45.0
## Links are made down from ledges up to this high, in metres.
@export var drop_height: float = 0.0
## Links are made across gaps up to this wide, in metres.
@export var jump_distance: float = 0.0
## Further settings, with the keys of [method ThrongBake.start].
@export var more_settings: Dictionary = {}

## Its place in the world's server.
var part: ThrongPart = ThrongPart.new(_describe)

var _bake: ThrongBake
var _was_baked_early: bool = false
var _preview: MeshInstance3D


## The platform that [param node] is below, if any.
static func platform_of(node: Node) -> ThrongSurface3D:
	while node != null and not (node is ThrongSurface3D and node.is_platform):
		node = node.get_parent()
	return node


func _notification(what: int) -> void:
	if part != null and not Engine.is_editor_hint():
		part.notice(self, what)


func _enter_tree() -> void:
	if not Engine.is_editor_hint():
		add_to_group(ThrongWorld.SURFACES)


func _ready() -> void:
	_show_in_editor()
	# After an early bake, its children may have added to their geometry.
	if (_needs_bake() or _was_baked_early) and not Engine.is_editor_hint():
		bake(false)


func _process(_delta: float) -> void:
	if _bake != null and _bake.is_done():
		_finish_bake()


## Bakes the tiles that have changed. On a thread, agents keep the old mesh until it is done.
func bake(on_thread: bool = true) -> void:
	_bake = null
	if not is_inside_tree():
		push_error("Throng: bake: the surface is not in the tree")
	elif navigation_mesh != null:
		_take(_convert(navigation_mesh))
	else:
		_start_bake()
		if _bake != null and not on_thread:
			_finish_bake()


## The world calls this if a node needs ground before this one is ready.
func join_early() -> void:
	part.notice(self, NOTIFICATION_POST_ENTER_TREE)
	_was_baked_early = _needs_bake()
	if _was_baked_early:
		bake(false)


## Whether a bake is under way.
func is_baking() -> bool:
	return _bake != null


func _needs_bake() -> bool:
	return baked == null or navigation_mesh != null


func _start_bake() -> void:
	# A new CSG shape would build its faces only at the end of the frame.
	for shape: CSGShape3D in find_children("*", "CSGShape3D", true, false):
		shape.call(&"_update_shape")
	var choice: NavigationMesh = NavigationMesh.new()
	choice.geometry_parsed_geometry_type = source as NavigationMesh.ParsedGeometryType
	choice.geometry_collision_mask = collision_mask
	var geometry: NavigationMeshSourceGeometryData3D = NavigationMeshSourceGeometryData3D.new()
	if _preview != null:
		_preview.mesh = null
	NavigationServer3D.parse_source_geometry_data(choice, geometry, self)
	var settings: Dictionary = {
		agent_type = agent_type,
		radius = agent_radius,
		height = agent_height,
		climb = agent_max_climb,
		slope = agent_max_slope,
		drop_height = drop_height,
		jump_distance = jump_distance,
		joinable = use_edge_connections,
	}
	_bake = ThrongBake.new()
	var vertices: PackedVector3Array = geometry.get_vertices().to_byte_array().to_vector3_array()
	_bake.add_triangles(vertices, geometry.get_indices(), 0)
	if not _bake.start(more_settings.merged(settings), baked):
		_bake = null
		_take(null)


func _finish_bake() -> void:
	var mesh: ThrongMesh = _bake.finish()
	_bake = null
	_take(mesh)


func _convert(mesh: NavigationMesh) -> ThrongMesh:
	var polygons: Array[PackedInt32Array] = []
	for index: int in mesh.get_polygon_count():
		polygons.append(mesh.get_polygon(index))
	var settings: Dictionary = {
		agent_type = agent_type,
		radius = mesh.agent_radius,
		height = mesh.agent_height,
		climb = mesh.agent_max_climb,
		cell_size = mesh.cell_size,
	}
	return ThrongMesh.from_polygons(mesh.vertices, polygons, more_settings.merged(settings))


func _take(mesh: ThrongMesh) -> void:
	baked = mesh if mesh != null else baked
	if not Engine.is_editor_hint():
		part.update()
	bake_finished.emit()


func _describe() -> Array:
	if baked == null or is_zero_approx(global_basis.determinant()):
		return []
	var settings: Dictionary = {
		position = global_position,
		rotation = global_basis.get_rotation_quaternion(),
		route_layers = navigation_layers,
		enabled = enabled,
		is_platform = is_platform,
		join = use_edge_connections,
		join_margin = edge_connection_margin,
	}
	return ["surface", baked, settings]


func _show_in_editor() -> void:
	if not (Engine.is_editor_hint() and is_inside_tree()):
		return
	if _preview == null:
		_preview = MeshInstance3D.new()
		add_child(_preview, false, INTERNAL_MODE_BACK)
	_preview.mesh = null if baked == null else ThrongDrawing.mesh_of(baked.get_triangles(), true)
