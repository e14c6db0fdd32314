@abstract class_name ThrongAgent
extends Node
## What [ThrongAgent3D] and [ThrongAgent2D] share. It steers its parent.
##
## Navigation layers choose where routes may lead, and avoidance layers whom it steers round.
## Neither has anything to do with physics layers.

## It has a new route.
signal path_changed
## It has passed a corner of its route. [param details] has its [code]position[/code].
signal waypoint_reached(details: Dictionary)
## It has started over a link. [param details] has [code]link_entry_position[/code] and
## [code]link_exit_position[/code].
signal link_reached(details: Dictionary)
## It is at its target, or as near as the crowd there allows.
signal target_reached
## Its route has ended, at the target or short of it.
signal navigation_finished
## It has made no progress for three seconds, and keeps trying.
signal blocked

## Whether the crowd moves and turns the parent. Otherwise your script moves it by the velocity
## that it is given, and the agent goes on from wherever that took it.
@export var moves_parent: bool = false:
	set(value):
		moves_parent = value
		_change()
## Further settings, with the keys of [method ThrongServer.spawn], in metres and seconds.
@export var more_settings: Dictionary = {}:
	set(value):
		more_settings = value
		_change()
@export_group("Pathfinding")
## Its routes use the surfaces and links that share one of these layers.
@export_flags_3d_navigation var navigation_layers: int = 1:
	set(value):
		navigation_layers = value
		_change()
## It walks on the surfaces that were baked for this number.
@export_range(0, 65535) var agent_type: int = 0:
	set(value):
		agent_type = value
		_change()
@export_group("Avoidance")
## Whether it avoids others, and they it.
@export var avoidance_enabled: bool = true:
	set(value):
		avoidance_enabled = value
		_change()
## How many of the nearest agents it avoids.
@export_range(0, 64) var max_neighbors: int = 10:
	set(value):
		max_neighbors = value
		_change()
## How far it looks ahead for agents, in seconds.
@export_range(0.01, 10.0) var time_horizon_agents: float = 2.0:
	set(value):
		time_horizon_agents = value
		_change()
## How far it looks ahead for walls, in seconds.
@export_range(0.01, 10.0) var time_horizon_obstacles: float = 0.25:
	set(value):
		time_horizon_obstacles = value
		_change()
## The avoidance layers that it is on.
@export_flags_avoidance var avoidance_layers: int = 1:
	set(value):
		avoidance_layers = value
		_change()
## The avoidance layers that it steers round.
@export_flags_avoidance var avoidance_mask: int = 1:
	set(value):
		avoidance_mask = value
		_change()
## Those with a lower priority make way for it.
@export_range(0.0, 1.0) var avoidance_priority: float = 1.0:
	set(value):
		avoidance_priority = value
		_change()
## The share of the steps in which it is steered. Lower it for those far from the camera.
## It needs [member moves_parent]: a body that your script moves is steered in every step.
@export_enum("Full", "Half", "Quarter", "Eighth") var detail: int = 0:
	set(value):
		if detail != value:
			detail = value
			_change()
@export_group("Debug")
## Draws its route.
@export var debug_enabled: bool = false
## Records what [method get_hand_off] returns.
@export var watched: bool = false:
	set(value):
		watched = value
		_change()

## The world that it is in, while it is in the tree.
var world: ThrongWorld
## Its id in the world's server, or 0 while there is no ground under it.
var id: int = 0
## Where the server has its parent, in metres.
var body_position: Vector3
## The group whose order it was last given.
var group: ThrongGroup

## In metres, or null. They are kept for when it joins.
var _target: Variant
var _velocity: Variant
var _link_end: Variant
## Whom it follows, at what distance, and the id that the server was given for that one.
var _prey: ThrongAgent
var _prey_distance: float
var _prey_id: int = 0
var _is_changed: bool = false
var _is_finished: bool = true
var _is_reached: bool = false
var _steps_waited: int = 0


func _notification(what: int) -> void:
	if what == NOTIFICATION_POST_ENTER_TREE:
		if not _has_body():
			push_error("Throng: the parent of %s is no Node%dD" % [name, 2 if _is_2d() else 3])
			return
		ThrongWorld.enrol(self, _enter_world)
		_enter_world()
	elif what == NOTIFICATION_EXIT_TREE:
		_exit_world()


## Whether it has no route to walk: it has arrived, has fallen short, or was never sent.
func is_navigation_finished() -> bool:
	if is_instance_valid(group) and group.get_status() in ["pending", "moving", "forming"]:
		return false
	return _is_finished


## Whether it has got to its target.
func is_target_reached() -> bool:
	return _is_reached


## Whether its route leads to the target. False while the route is being searched for.
func is_target_reachable() -> bool:
	if _is_finished or id == 0:
		return _is_reached
	return world.server.has_complete_route(id) and _is_target_on_ground()


## What it is doing, as [method ThrongServer.get_status] names it.
func get_status() -> String:
	return "idle" if id == 0 else world.server.get_status(id)


## Why it moves as it does, if it is [member watched]. See [method ThrongServer.get_hand_off].
func get_hand_off() -> Dictionary:
	return {} if id == 0 else world.server.get_hand_off(id)


## Lets its route steer it again, after a velocity was set.
func clear_velocity() -> void:
	_velocity = null
	if id != 0:
		world.server.clear_velocity(id)


## Drops its target. It brakes to rest.
func stop() -> void:
	forget_orders()
	_is_finished = true
	clear_velocity()
	if id != 0:
		world.server.stop(id)


## Chases [param other] until it is within [param distance] metres.
func follow(other: ThrongAgent, distance: float) -> void:
	if other == null or not (join() and other.join()):
		push_error("Throng: follow: both agents must stand on the mesh")
	elif world.server.follow(id, other.id, distance):
		forget_orders()
		_prey = other
		_prey_distance = distance
		_prey_id = other.id
		_is_finished = false


## Called when another order takes the place of its own.
func forget_orders() -> void:
	_target = null
	_prey = null
	_prey_id = 0
	_is_reached = false
	group = null


## Enters the crowd now, and not with the next step. False while there is no ground under it.
func join() -> bool:
	if id != 0 or not is_instance_valid(world) or not can_process() or _steps_waited < 0:
		return id != 0
	var settings: Dictionary = _settings()
	body_position = _read_position()
	if not world.server.has_ground(body_position, settings):
		world.gather_surfaces()
		if not world.server.has_ground(body_position, settings):
			return false
	var ids: PackedInt64Array = world.server.spawn([body_position], settings)
	# Refused settings are reported once, and tried again when they change.
	_steps_waited = -1 if ids.is_empty() else 0
	if ids.is_empty():
		return false
	id = ids[0]
	_is_changed = false
	world.server.set_labels(id, 0, get_instance_id())
	world.server.set_watched(id, watched)
	world.server.set_detail([id], detail)
	world.server.set_heading(id, _read_heading())
	var wish: Variant = _velocity
	_take_up_orders()
	if wish != null:
		_set_velocity(wish)
	return true


## The world calls this before a step. Returns whether the game has moved the parent.
func read_body() -> bool:
	if not can_process():
		_leave()
		return false
	if id == 0:
		if not join() and _steps_waited >= 0:
			_steps_waited += 1
			if _steps_waited == 5 * Engine.physics_ticks_per_second:
				push_warning("Throng: %s waits for a surface under it" % get_path())
		return false
	if _is_changed:
		_is_changed = false
		world.server.set_settings(id, _settings())
		world.server.set_watched(id, watched)
		world.server.set_detail([id], detail)
	if is_instance_valid(_prey) and _prey.id not in [0, _prey_id] and _prey.world == world:
		follow(_prey, _prey_distance)
	var last: Vector3 = body_position
	body_position = _read_position()
	return body_position != last


## The world calls this after a step.
func take_step(position: Vector3, safe_velocity: Vector3, heading: float, delta: float) -> void:
	if moves_parent:
		_write_body(position, heading)
		body_position = _read_position()
	elif _link_end != null:
		safe_velocity = _cross_link(delta)
	_emit_velocity(safe_velocity)


## The world calls this with each of the agent's events.
func take_event(event: Dictionary) -> void:
	match event.kind:
		"route_ready":
			_is_finished = false
			_is_reached = false
			path_changed.emit()
		"corner_reached":
			waypoint_reached.emit({position = _from_metres(body_position)})
		"link_entered":
			_link_end = event.to
			var ends: Array = [_from_metres(event.from), _from_metres(event.to)]
			link_reached.emit(
				{position = ends[0], link_entry_position = ends[0], link_exit_position = ends[1]}
			)
		"link_left":
			_link_end = null
		"blocked":
			blocked.emit()
		"arrived", "partial_route_ended", "route_failed":
			_is_finished = true
			var has_lost_prey: bool = _prey_id != 0 and not world.server.has_agent(_prey_id)
			_is_reached = event.kind == "arrived" and not has_lost_prey and _is_target_on_ground()
			if _is_reached:
				target_reached.emit()
			navigation_finished.emit()


## Godot's scripts walk over a link as over any other leg.
func _cross_link(delta: float) -> Vector3:
	var settings: Dictionary = _settings()
	var way: Vector3 = _link_end + Vector3.UP * settings.get("base_offset", 0.0) - body_position
	var is_level: bool = absf(way.y) <= settings.get("height", 2.0) / 2.0
	if is_level and Vector2(way.x, way.z).length() <= maxf(settings.radius, settings.speed * delta):
		_link_end = null
		world.server.complete_link(id)
	return (way / delta).limit_length(settings.speed)


func _is_target_on_ground() -> bool:
	var settings: Dictionary = _settings()
	if _target == null or settings.get("movement", "walk") != "walk":
		return true
	var filter: Dictionary = {agent_type = agent_type, route_layers = navigation_layers}
	var miss: Vector3 = world.server.get_closest_point(_target, filter) - _target
	var is_level: bool = absf(miss.y) <= settings.get("height", 2.0)
	return is_level and Vector2(miss.x, miss.z).length() <= settings.stopping_distance + 0.01


func _set_target(metres: Vector3) -> void:
	if metres == _target and (not _is_finished or body_position.distance_to(metres) < _reach()):
		return
	if id == 0 or world.server.set_targets([id], [metres]):
		forget_orders()
		_target = metres
		_velocity = null
		_is_finished = false


## Within these metres of a target that it has reached, being sent there again changes nothing.
func _reach() -> float:
	var settings: Dictionary = _settings()
	return settings.stopping_distance + settings.radius + settings.get("base_offset", 0.0)


func _set_velocity(metres: Vector3) -> void:
	if id == 0 or world.server.set_velocities([id], [metres]):
		_velocity = metres


func _take_up_orders() -> void:
	if _target != null and not _is_finished:
		world.server.set_targets([id], [_target])
	elif is_instance_valid(group):
		group.update_members()
	_prey_id = 0


func _corners() -> PackedVector3Array:
	return PackedVector3Array() if id == 0 else world.server.get_corners(id)


func _next_corner() -> Vector3:
	return _read_position() if id == 0 else world.server.get_next_corner(id)


func _settings() -> Dictionary:
	var settings: Dictionary = {
		body = "crowd" if moves_parent else "host",
		route_layers = navigation_layers,
		agent_type = agent_type,
		avoidance = avoidance_enabled,
		neighbours = max_neighbors,
		time_horizon = time_horizon_agents,
		wall_time_horizon = time_horizon_obstacles,
		avoidance_layers = avoidance_layers & 0xFFFFFFFF,
		avoidance_mask = avoidance_mask & 0xFFFFFFFF,
		priority = roundi((1.0 - avoidance_priority) * 99.0),
	}
	return more_settings.merged(settings.merged(_body_settings()))


func _change() -> void:
	_is_changed = true
	_steps_waited = 0


func _enter_world() -> void:
	var own: ThrongWorld = ThrongWorld.of(self, _is_2d())
	if not is_instance_valid(world) or world != own:
		_exit_world()
		world = own
		world.agents.append(self)


func _exit_world() -> void:
	if is_instance_valid(world):
		_leave()
		world.agents.erase(self)
	id = 0
	world = null


func _leave() -> void:
	if id != 0 and world.server.has_agent(id):
		world.server.remove([id])
	id = 0
	_link_end = null


@abstract func _is_2d() -> bool


@abstract func _has_body() -> bool


@abstract func _body_settings() -> Dictionary


@abstract func _read_position() -> Vector3


@abstract func _read_heading() -> float


@abstract func _write_body(position: Vector3, heading: float) -> void


@abstract func _from_metres(metres: Vector3) -> Variant


@abstract func _emit_velocity(metres: Vector3) -> void
