class_name ThrongObstacle3D
extends Node3D
## Something in the agents' way, which moves with this node.

## Whether it is in the way at all. Turn a door off to open it.
@export var enabled: bool = true
## Whether it cuts a hole in the mesh, so that routes go round it. If not, agents only dodge it.
@export var carve_navigation_mesh: bool = false
## Whether there is no hole while it moves.
@export var carve_only_stationary: bool = false
## In metres, unless it has a size or vertices.
@export var radius: float = 0.5
## How far it rises above this node, in metres, unless it has a size.
@export var height: float = 2.0
## Makes it a box about this node.
@export var size: Vector3
## Makes it an outline through these points.
@export var vertices: PackedVector3Array
## The avoidance layers that it is on.
@export_flags_avoidance var avoidance_layers: int = 1

## How the game is moving a round obstacle, so that agents dodge it in time.
var velocity: Vector3
## Its place in the world's server.
var part: ThrongPart = ThrongPart.new(_describe)


func _notification(what: int) -> void:
	if part != null:
		part.notice(self, what)


func _describe() -> Array:
	if not enabled or is_zero_approx(global_basis.determinant()):
		return []
	return ["carver", _carver()] if carve_navigation_mesh else ["obstacle", _obstacle()]


func _carver() -> Dictionary:
	var platform: ThrongSurface3D = ThrongSurface3D.platform_of(self)
	var place: Transform3D = global_transform
	if platform != null:
		# Built from local transforms, so that no move of the platform changes it by a bit.
		place = Transform3D()
		var node: Node = self
		while node != platform:
			place = node.transform * place if node is Node3D else place
			node = node.get_parent()
	var is_round: bool = size == Vector3() and vertices.is_empty()
	return {
		position = place * (Vector3.UP * height / 2.0 if is_round else Vector3()),
		rotation = place.basis.get_rotation_quaternion(),
		radius = radius,
		height = height,
		size = size,
		vertices = vertices,
		only_when_stationary = carve_only_stationary,
		platform = 0 if platform == null else platform.part.id,
	}


func _obstacle() -> Dictionary:
	var outline: PackedVector3Array = vertices
	if size != Vector3():
		outline = []
		for corner: Vector2 in [Vector2(-1, -1), Vector2(1, -1), Vector2(1, 1), Vector2(-1, 1)]:
			outline.append(size * Vector3(corner.x, -1.0, corner.y) / 2.0)
	return {
		position = global_position,
		radius = radius,
		height = height if size == Vector3() else size.y,
		vertices = global_transform * outline,
		velocity = velocity,
		avoidance_layers = avoidance_layers,
	}
