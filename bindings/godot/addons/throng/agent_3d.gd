class_name ThrongAgent3D
extends ThrongAgent
## Finds a way for its parent and steers it round others, in place of a [NavigationAgent3D].

## After each step: the velocity to move the parent by. It follows the route, or [member velocity].
signal velocity_computed(safe_velocity: Vector3)

@export_group("Body")
## In metres.
@export var radius: float = 0.5:
	set(value):
		radius = value
		_change()
## In metres. Agents avoid each other only where their heights meet.
@export var height: float = 2.0:
	set(value):
		height = value
		_change()
## How far the parent's origin is above the ground, in metres.
@export var base_offset: float = 0.0:
	set(value):
		base_offset = value
		_change()
## In metres per second.
@export var max_speed: float = 3.5:
	set(value):
		max_speed = value
		_change()
## In metres per second squared, or 0 for no limit.
@export var acceleration: float = 8.0:
	set(value):
		acceleration = value
		_change()
## How fast it turns a parent that it moves, in degrees per second, or 0 for not at all.
@export var angular_speed: float = 120.0:
	set(value):
		angular_speed = value
		_change()
## It has arrived this many metres before its target.
@export var target_desired_distance: float = 0.25:
	set(value):
		target_desired_distance = value
		_change()
## How far it looks for other agents, in metres.
@export var neighbor_distance: float = 5.0:
	set(value):
		neighbor_distance = value
		_change()
## Whether it flies straight to its target, and avoids only other flyers. Set it before it joins.
@export var use_3d_avoidance: bool = false

## Where to go. A point off the mesh stands for the nearest ground.
var target_position: Vector3:
	set(value):
		target_position = value
		_set_target(value)
## A velocity to desire in place of the route's, until a new target or [method clear_velocity].
var velocity: Vector3:
	set(value):
		velocity = value
		_set_velocity(value)


## The same as setting [member target_position].
func set_target_position(position: Vector3) -> void:
	target_position = position


## The same as setting [member velocity].
func set_velocity(value: Vector3) -> void:
	velocity = value


## Replaces the velocity that it has, as after a teleport.
func set_velocity_forced(value: Vector3) -> void:
	if id != 0:
		world.server.force_velocity(id, value)


## The corner that it is heading for, or where it is if there is none.
func get_next_path_position() -> Vector3:
	return Vector3() if world == null else _from_metres(_next_corner())


## The corners that are still to come.
func get_current_navigation_path() -> PackedVector3Array:
	return PackedVector3Array(Array(_corners()).map(_from_metres))


## The end of its route, or where it is if there is none.
func get_final_position() -> Vector3:
	var corners: PackedVector3Array = _corners()
	return get_next_path_position() if corners.is_empty() else _from_metres(corners[-1])


## In a straight line.
func distance_to_target() -> float:
	return get_parent().global_position.distance_to(target_position) if _has_body() else 0.0


func _is_2d() -> bool:
	return false


func _has_body() -> bool:
	return get_parent() is Node3D


func _body_settings() -> Dictionary:
	return {
		radius = radius,
		height = height,
		base_offset = base_offset,
		speed = max_speed,
		acceleration = acceleration,
		angular_speed = angular_speed,
		stopping_distance = target_desired_distance,
		neighbour_range = neighbor_distance,
		movement = "fly" if use_3d_avoidance else "walk",
	}


func _read_position() -> Vector3:
	return get_parent().global_position


## Like a camera, the parent looks along its -Z.
func _read_heading() -> float:
	return get_parent().global_rotation.y + PI


func _write_body(position: Vector3, heading: float) -> void:
	var body: Node3D = get_parent()
	body.global_position = position
	if angular_speed > 0.0:
		body.global_rotation = Vector3(0.0, heading - PI, 0.0)


func _from_metres(metres: Vector3) -> Variant:
	return metres


func _emit_velocity(metres: Vector3) -> void:
	velocity_computed.emit(metres)
