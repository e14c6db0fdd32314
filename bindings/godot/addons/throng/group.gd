class_name ThrongGroup
extends Node
## Agents that take orders together, and march in formation. Points are in metres.
##
## In 2D, convert them with [method ThrongWorld.to_metres].

## All stand in their slots.
signal arrived
## It has got as near as it can, and falls short.
signal fell_short
## It has passed the point of its order that has this index.
signal waypoint_passed(index: int)

## Its shape.
@export_enum("loose", "grid", "line", "column", "wedge", "keep", "offsets")
var formation: String = "loose"
## The slots of the formation [code]offsets[/code]: metres to the right, and ahead.
@export var offsets: PackedVector2Array
## Metres between the members' centres, or 0 for 2.8 radii.
@export var spacing: float = 0.0
## How many stand abreast in a grid, or 0 for a square.
@export var files: int = 0
## Whether all keep to the pace of the slowest.
@export var keep_pace: bool = true
## Its agent nodes. Changes apply from the next order.
@export var members: Array[ThrongAgent] = []

## Further members without nodes, such as those of a [ThrongCrowd3D].
var member_ids: PackedInt64Array = []
## Its id in the server, or 0 before its first order.
var id: int = 0

var _world: ThrongWorld


func _exit_tree() -> void:
	if is_instance_valid(_world):
		_world.stepped.disconnect(_pass_on_events)
		if id != 0:
			_world.server.remove_group(id)
	id = 0
	_world = null


## Marches to [param point], and ends up looking along [param facing] unless that is zero.
func move_to(point: Vector3, facing: Vector3 = Vector3.ZERO) -> bool:
	return give_order({kind = "move", points = [point], facing = facing})


## Goes round [param points] again and again.
func patrol(points: PackedVector3Array) -> bool:
	return give_order({kind = "patrol", points = points})


## Any order of [method ThrongServer.give_order]. Returns whether it was taken.
func give_order(order: Dictionary) -> bool:
	if not is_inside_tree():
		push_error("Throng: give_order: the group is not in the tree")
		return false
	if not (update_members() and _world.server.give_group_order(id, order)):
		return false
	for member: ThrongAgent in _joined_members():
		member.forget_orders()
		member.group = self
	return true


## Tells the server of its members and settings. New members join in with the order that it has.
func update_members() -> bool:
	var ids: PackedInt64Array = []
	var world: ThrongWorld = _world if is_instance_valid(_world) else ThrongWorld.of(self, false)
	for member: ThrongAgent in _joined_members():
		ids.append(member.id)
		world = member.world
	if not is_instance_valid(_world) or world != _world:
		_exit_tree()
		_world = world
		_world.stepped.connect(_pass_on_events)
	ids.append_array(Array(member_ids).filter(_world.server.has_agent))
	var settings: Dictionary = {
		formation = formation,
		offsets = offsets,
		spacing = spacing,
		files = files,
		keep_pace = keep_pace,
	}
	var new_id: int = _world.server.set_group(id, ids, settings)
	id = new_id if new_id != 0 else id
	return new_id != 0


## Drops its orders.
func stop() -> void:
	if id != 0 and is_instance_valid(_world):
		_world.server.stop_group(id)


## What it is doing, as [method ThrongServer.get_group_status] names it.
func get_status() -> String:
	var exists: bool = id != 0 and is_instance_valid(_world)
	return _world.server.get_group_status(id) if exists else "idle"


func _joined_members() -> Array:
	return members.filter(func(each: Variant) -> bool: return is_instance_valid(each) and each.join())


func _pass_on_events() -> void:
	for event: Dictionary in _world.server.get_group_events():
		match event.kind if event.group == id else "":
			"arrived":
				arrived.emit()
			"partial_route_ended":
				fell_short.emit()
			"waypoint_passed":
				waypoint_passed.emit(event.index)
