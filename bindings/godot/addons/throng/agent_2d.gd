class_name ThrongAgent2D
extends ThrongAgent
## Finds a way for its parent and steers it round others, in place of a [NavigationAgent2D].

## After each step: the velocity to move the parent by. It follows the route, or [member velocity].
signal velocity_computed(safe_velocity: Vector2)

@export_group("Body")
## In pixels.
@export var radius: float = 16.0:
	set(value):
		radius = value
		_change()
## In pixels per second.
@export var max_speed: float = 112.0:
	set(value):
		max_speed = value
		_change()
## In pixels per second squared, or 0 for no limit.
@export var acceleration: float = 256.0:
	set(value):
		acceleration = value
		_change()
## How fast it turns a parent that it moves, in degrees per second, or 0 for not at all.
@export var angular_speed: float = 0.0:
	set(value):
		angular_speed = value
		_change()
## It has arrived this many pixels before its target.
@export var target_desired_distance: float = 8.0:
	set(value):
		target_desired_distance = value
		_change()
## How far it looks for other agents, in pixels.
@export var neighbor_distance: float = 160.0:
	set(value):
		neighbor_distance = value
		_change()

## Where to go. A point off the mesh stands for the nearest ground.
var target_position: Vector2:
	set(value):
		target_position = value
		_is_target_new = world == null
		if not _is_target_new:
			_set_target(world.to_metres(value))
## A velocity to desire in place of the route's, until a new target or [method clear_velocity].
var velocity: Vector2:
	set(value):
		velocity = value
		if world != null:
			_set_velocity(world.to_metres(value))

var _is_target_new: bool = false


## A target that was set outside the tree has waited for the world's scale.
func _notification(what: int) -> void:
	if what == NOTIFICATION_POST_ENTER_TREE and _is_target_new:
		target_position = target_position


## The same as setting [member target_position].
func set_target_position(position: Vector2) -> void:
	target_position = position


## The same as setting [member velocity].
func set_velocity(value: Vector2) -> void:
	velocity = value


## Replaces the velocity that it has, as after a teleport.
func set_velocity_forced(value: Vector2) -> void:
	if id != 0:
		world.server.force_velocity(id, world.to_metres(value))


## The corner that it is heading for, or where it is if there is none.
func get_next_path_position() -> Vector2:
	return Vector2() if world == null else _from_metres(_next_corner())


## The corners that are still to come.
func get_current_navigation_path() -> PackedVector2Array:
	return PackedVector2Array(Array(_corners()).map(_from_metres))


## The end of its route, or where it is if there is none.
func get_final_position() -> Vector2:
	var corners: PackedVector3Array = _corners()
	return get_next_path_position() if corners.is_empty() else _from_metres(corners[-1])


## In a straight line.
func distance_to_target() -> float:
	return get_parent().global_position.distance_to(target_position) if _has_body() else 0.0


func _is_2d() -> bool:
	return true


func _has_body() -> bool:
	return get_parent() is Node2D


func _body_settings() -> Dictionary:
	var scale: float = world.pixels_per_metre if world != null else 1.0
	return {
		radius = radius / scale,
		speed = max_speed / scale,
		acceleration = acceleration / scale,
		angular_speed = angular_speed,
		stopping_distance = target_desired_distance / scale,
		neighbour_range = neighbor_distance / scale,
	}


func _read_position() -> Vector3:
	return world.to_metres(get_parent().global_position)


## The parent looks along its +X.
func _read_heading() -> float:
	return PI / 2.0 - get_parent().global_rotation


func _write_body(position: Vector3, heading: float) -> void:
	var body: Node2D = get_parent()
	body.global_position = world.to_pixels(position)
	if angular_speed > 0.0:
		body.global_rotation = PI / 2.0 - heading


func _from_metres(metres: Vector3) -> Variant:
	return world.to_pixels(metres)


func _emit_velocity(metres: Vector3) -> void:
	if world != null:
		velocity_computed.emit(world.to_pixels(metres))
