class_name ThrongCrowd3D
extends MultiMeshInstance3D
## Tens of thousands of agents without a node each, drawn as the instances of one mesh.
##
## Its agents avoid those of every other node in the world, and are placed in world space. They go
## when it leaves the tree, and stand still while it is disabled.

## These agents' routes have ended in this step, at their targets or short of them.
signal navigation_finished(ids: PackedInt64Array)

## The model of one agent, which faces +Z. Without one, they are capsules.
@export var mesh: Mesh
## How many agents appear at random places when the game starts.
@export var count: int = 0
## Whether each goes on to a random place whenever its route ends.
@export var wander: bool = false
## Decides those places.
@export var random_seed: int = 1
## Gives the shader each agent's speed in [code]INSTANCE_CUSTOM.x[/code], and in y a number from
## 0 to 1 that stays its own.
@export var use_custom_data: bool = false
@export_group("Agents")
## In metres.
@export var radius: float = 0.5
## In metres.
@export var height: float = 2.0
## In metres per second.
@export var max_speed: float = 3.5
## Their routes use the surfaces and links that share one of these layers.
@export_flags_3d_navigation var navigation_layers: int = 1
## They walk on the surfaces that were baked for this number.
@export_range(0, 65535) var agent_type: int = 0
## The avoidance layers that they are on.
@export_flags_avoidance var avoidance_layers: int = 1
## The avoidance layers that they steer round.
@export_flags_avoidance var avoidance_mask: int = 0xFFFFFFFF
## Further settings, with the keys of [method ThrongServer.spawn].
@export var more_settings: Dictionary = {}

## The world that it is in, while it is in the tree.
var world: ThrongWorld
## Its agents, in the order of the instances.
var ids: PackedInt64Array = []

var _is_own: Dictionary[int, bool] = {}
var _draws: int = 0
## Where those of [member count] are to go when they appear, or null.
var _first_target: Variant


func _notification(what: int) -> void:
	if what == NOTIFICATION_POST_ENTER_TREE:
		top_level = true
		transform = Transform3D()
		physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
		multimesh = null
		ThrongWorld.enrol(self, _enter_world)
		_enter_world()
	elif what == NOTIFICATION_EXIT_TREE:
		_exit_world()
	elif what in [NOTIFICATION_DISABLED, NOTIFICATION_ENABLED] and is_instance_valid(world):
		world.server.set_halted(_living(), what == NOTIFICATION_DISABLED)


func _process(_delta: float) -> void:
	draw(minf(Engine.get_physics_interpolation_fraction(), 1.0))


## Adds an agent at each position, and returns their ids. If one is off the mesh, none is added.
func spawn(positions: PackedVector3Array) -> PackedInt64Array:
	if not _is_in_world("spawn"):
		return []
	world.gather_surfaces()
	var settings: Dictionary = {
		radius = radius,
		height = height,
		speed = max_speed,
		avoidance_layers = avoidance_layers,
		avoidance_mask = avoidance_mask,
	}
	var added: PackedInt64Array = world.server.spawn(
		positions, more_settings.merged(settings.merged(_filter()))
	)
	ids.append_array(added)
	for id: int in added:
		_is_own[id] = true
	return added


## Takes these agents out.
func remove(gone: PackedInt64Array) -> void:
	if _is_in_world("remove") and world.server.remove(gone):
		for id: int in gone:
			_is_own.erase(id)
		ids = _is_own.keys()


## Sends each of these agents to its target.
func set_targets(agents: PackedInt64Array, targets: PackedVector3Array) -> bool:
	return _is_in_world("set_targets") and world.server.set_targets(agents, targets)


## Sends all to one target, round which they gather.
func send_all(target: Vector3) -> bool:
	_first_target = target
	var targets: PackedVector3Array = []
	targets.resize(ids.size())
	targets.fill(target)
	return set_targets(ids, targets)


## Fills the [MultiMesh] with the agents as they were [param blend] of the way through the last
## step. Each frame does that by itself.
func draw(blend: float) -> void:
	if not _is_in_world("draw"):
		return
	if multimesh == null or multimesh.use_custom_data != use_custom_data:
		multimesh = MultiMesh.new()
		multimesh.transform_format = MultiMesh.TRANSFORM_3D
		multimesh.use_custom_data = use_custom_data
	if mesh == null:
		mesh = _capsule()
	if multimesh.mesh != mesh:
		multimesh.mesh = mesh
	if multimesh.instance_count != ids.size():
		multimesh.instance_count = ids.size()
	if not ids.is_empty():
		multimesh.buffer = world.server.get_transforms(ids, blend, use_custom_data)


func _enter_world() -> void:
	var own: ThrongWorld = ThrongWorld.of(self, false)
	if not is_instance_valid(world) or world != own:
		_exit_world()
		world = own
		world.stepped.connect(_after_step)
		world.stepping.connect(_populate)


func _exit_world() -> void:
	if is_instance_valid(world):
		world.server.remove(_living())
		world.stepped.disconnect(_after_step)
		if world.stepping.is_connected(_populate):
			world.stepping.disconnect(_populate)
	ids = []
	_is_own.clear()
	world = null


## The game may have removed some through the server.
func _living() -> PackedInt64Array:
	return Array(ids).filter(world.server.has_agent)


func _populate(_delta: float) -> void:
	if not (can_process() and world.server.has_mesh(_filter())):
		return
	world.stepping.disconnect(_populate)
	var added: PackedInt64Array = spawn(_random_points(count))
	if _first_target != null:
		set_targets(added, Array(added).map(func(_id: int) -> Vector3: return _first_target))
	elif wander:
		set_targets(added, _random_points(added.size()))


func _after_step() -> void:
	var finished: PackedInt64Array = []
	for id: int in world.server.get_finished():
		if _is_own.has(id):
			finished.append(id)
	if not finished.is_empty():
		if wander:
			set_targets(finished, _random_points(finished.size()))
		navigation_finished.emit(finished)


func _random_points(how_many: int) -> PackedVector3Array:
	_draws += 1
	return world.server.get_random_points(how_many, hash([random_seed, _draws]), _filter())


func _filter() -> Dictionary:
	return {route_layers = navigation_layers, agent_type = agent_type}


func _is_in_world(call: String) -> bool:
	if not is_inside_tree():
		push_error("Throng: %s: the crowd is not in the tree" % call)
		return false
	if not is_instance_valid(world):
		_enter_world()
	return true


## Standing on its origin.
func _capsule() -> Mesh:
	var capsule: CapsuleMesh = CapsuleMesh.new()
	capsule.radius = radius
	capsule.height = height
	capsule.radial_segments = 8
	capsule.rings = 1
	var tool: SurfaceTool = SurfaceTool.new()
	tool.append_from(capsule, 0, Transform3D(Basis(), Vector3.UP * height / 2.0))
	return tool.commit()
