@tool
class_name ThrongDrawing
extends Node
## Draws a world's mesh and routes. A [ThrongWorld] makes one when it is asked to draw.

const GROUND: Color = Color(0.1, 0.7, 0.9, 0.35)
const ROUTE: Color = Color(1.0, 0.3, 0.1)
const LIFT: Vector3 = Vector3(0.0, 0.05, 0.0)

## What is drawn: triangles, and pairs of ends of the routes' legs, in metres.
var ground: PackedVector3Array = []
var routes: PackedVector3Array = []

var _revision: int = -1
var _layers: Array[Node] = []


## An unlit mesh of triangles or lines, a little above [param vertices].
static func mesh_of(vertices: PackedVector3Array, is_ground: bool) -> ArrayMesh:
	var mesh: ArrayMesh = ArrayMesh.new()
	if vertices.is_empty():
		return mesh
	var arrays: Array = []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = Transform3D(Basis(), LIFT) * vertices
	var primitive: Mesh.PrimitiveType = (
		Mesh.PRIMITIVE_TRIANGLES if is_ground else Mesh.PRIMITIVE_LINES
	)
	mesh.add_surface_from_arrays(primitive, arrays)
	var material: StandardMaterial3D = StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	material.cull_mode = BaseMaterial3D.CULL_DISABLED
	material.albedo_color = GROUND if is_ground else ROUTE
	mesh.surface_set_material(0, material)
	return mesh


## Brings the drawing up to date.
func show_world(world: ThrongWorld) -> void:
	if _layers.is_empty():
		_add_layers(world)
	var revision: int = world.server.get_mesh_revision() if world.debug_enabled else -1
	if revision != _revision:
		_revision = revision
		ground = world.server.get_triangles() if world.debug_enabled else PackedVector3Array()
		_redraw(_layers[0], ground, true)
	routes.clear()
	for agent: ThrongAgent in world.agents:
		if agent.debug_enabled and agent.id != 0:
			var last: Vector3 = agent.body_position
			for corner: Vector3 in world.server.get_corners(agent.id):
				routes.append_array([last, corner])
				last = corner
	_redraw(_layers[1], routes, false)


func _add_layers(world: ThrongWorld) -> void:
	for is_ground: bool in [true, false]:
		var layer: Node
		if world.is_2d:
			layer = Node2D.new()
			layer.z_index = RenderingServer.CANVAS_ITEM_Z_MAX
			layer.draw.connect(_draw_flat.bind(layer, world, is_ground))
		else:
			layer = MeshInstance3D.new()
		_layers.append(layer)
		add_child(layer)


func _redraw(layer: Node, vertices: PackedVector3Array, is_ground: bool) -> void:
	if layer is Node2D:
		layer.queue_redraw()
	else:
		layer.mesh = mesh_of(vertices, is_ground)


func _draw_flat(canvas: Node2D, world: ThrongWorld, is_ground: bool) -> void:
	var vertices: PackedVector3Array = ground if is_ground else routes
	var corners: int = 3 if is_ground else 2
	for first: int in range(0, vertices.size(), corners):
		var shape: PackedVector2Array = []
		for vertex: Vector3 in vertices.slice(first, first + corners):
			shape.append(world.to_pixels(vertex))
		canvas.draw_primitive(shape, [GROUND if is_ground else ROUTE], [])
