class_name ThrongPart
extends RefCounted
## Keeps one surface, link or obstacle of the server in step with the node that describes it.

## The world that the node is in, while it is in the tree.
var world: ThrongWorld
## Its id in the server, or 0.
var id: int = 0

var _describe: Callable
## The kind, and the arguments after the id, that the server was last given.
var _told: Array = []
var _kind: String


## [param describe] returns the name that follows [code]set_[/code] in the server's call, and that
## call's arguments after the id. Or it returns nothing, to stay out.
func _init(describe: Callable) -> void:
	_describe = describe


## Nodes pass their notifications on.
func notice(node: Node, what: int) -> void:
	if Engine.is_editor_hint():
		return
	if what == Node.NOTIFICATION_POST_ENTER_TREE:
		ThrongWorld.enrol(node, _join.bind(node))
		_join(node)
	elif what == Node.NOTIFICATION_EXIT_TREE:
		_leave()


## Tells the server of any change.
func update(_delta: float = 0.0) -> void:
	if not is_instance_valid(world):
		return
	var call: Array = _describe.call()
	# A step moves an obstacle that has a velocity, but its node says where it is.
	var drifts: bool = not call.is_empty() and call[-1].get("velocity", Vector3()) != Vector3()
	if call == _told and not (drifts and id != 0):
		return
	_told = call.duplicate(true)
	if call.is_empty() or call[0] != _kind:
		_remove()
	if not call.is_empty():
		_kind = call[0]
		var new_id: int = world.server.callv("set_" + _kind, [id] + call.slice(1))
		id = new_id if new_id != 0 else id


func _join(node: Node) -> void:
	var own: ThrongWorld = ThrongWorld.of(node, node is Node2D)
	if not is_instance_valid(world) or world != own:
		_leave()
		world = own
		world.stepping.connect(update)
		update()


func _leave() -> void:
	if is_instance_valid(world):
		world.stepping.disconnect(update)
		_remove()
	id = 0
	_told = []
	world = null


func _remove() -> void:
	if id != 0:
		world.server.call("remove_" + _kind, id)
		id = 0
