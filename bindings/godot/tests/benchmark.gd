extends SceneTree
## Times the frames of one scene with Godot's agents, with Throng's nodes, and with its crowd.
##
## The arguments are the numbers of agents. All get the same mesh, starts, targets and avoidance
## settings, and a script that does no more than move a Node3D. Each may use all cores.

const KINDS: Array[String] = ["NavigationAgent3D", "ThrongAgent3D", "ThrongCrowd3D"]
const SPEED: float = 3.5
const TURNS: int = 3
const WARM_FRAMES: int = 60
const FRAMES: int = 120


class GodotWalker:
	extends Node3D
	var agent: NavigationAgent3D = NavigationAgent3D.new()

	func _init() -> void:
		agent.avoidance_enabled = true
		agent.max_speed = SPEED
		agent.neighbor_distance = 5.0
		agent.time_horizon_agents = 2.0
		agent.velocity_computed.connect(_move)
		add_child(agent)

	func _physics_process(_delta: float) -> void:
		if not agent.is_navigation_finished():
			agent.velocity = position.direction_to(agent.get_next_path_position()) * SPEED

	func _move(velocity: Vector3) -> void:
		position += velocity / Engine.physics_ticks_per_second


func _initialize() -> void:
	await process_frame
	print("agents, kind, physics frame in ms and times as fast, whole frame likewise, metres nearer")
	for count: String in OS.get_cmdline_user_args():
		var mesh: NavigationMesh = _town(sqrt(count.to_int() * 8.0))
		var results: Dictionary[String, Array] = {}
		for turn: int in TURNS:
			for kind: String in KINDS:
				results.get_or_add(kind, []).append(await _play(kind, mesh, count.to_int()))
		results.values().map(func(turns: Array) -> void: turns.sort())
		var theirs: Vector3 = results[KINDS[0]][TURNS / 2]
		for kind: String in KINDS:
			var own: Vector3 = results[kind][TURNS / 2]
			var cells: Array = [count, kind, own.x, theirs.x / own.x, own.y, theirs.y / own.y, own.z]
			print("%6s  %-17s  %6.2f %5.1f  %6.2f %5.1f  %5.1f" % cells)
	quit()


## Blocks of 8 m, one in each 20 m.
func _town(side: float) -> NavigationMesh:
	var geometry: NavigationMeshSourceGeometryData3D = NavigationMeshSourceGeometryData3D.new()
	var ground: PlaneMesh = PlaneMesh.new()
	ground.size = Vector2(side, side)
	ground.center_offset = Vector3(side, 0, side) / 2.0
	geometry.add_mesh_array(ground.get_mesh_arrays(), Transform3D())
	for x: int in range(6, int(side) - 12, 20):
		for z: int in range(6, int(side) - 12, 20):
			var corners: Array = [[x, z], [x + 8, z], [x + 8, z + 8], [x, z + 8]]
			var outline: Array = corners.map(func(at: Array) -> Vector3: return Vector3(at[0], 0, at[1]))
			geometry.add_projected_obstruction(outline, -1.0, 4.0, false)
	var mesh: NavigationMesh = NavigationMesh.new()
	NavigationServer3D.bake_from_source_geometry_data(mesh, geometry)
	return mesh


## The mean milliseconds of a frame's physics part and of all of it, and the mean metres by which
## agents have neared their targets.
func _play(kind: String, mesh: NavigationMesh, count: int) -> Vector3:
	var stage: SubViewport = SubViewport.new()
	stage.own_world_3d = true
	root.add_child(stage)
	var ground: Node3D = NavigationRegion3D.new() if kind == KINDS[0] else ThrongSurface3D.new()
	ground.navigation_mesh = mesh
	stage.add_child(ground)
	# Godot's map is built on a thread.
	for frame: int in 20:
		OS.delay_msec(10)
		await physics_frame
	var places: PackedVector3Array = _places(mesh, count * 2)
	var starts: PackedVector3Array = places.slice(0, count)
	var targets: PackedVector3Array = places.slice(count)
	var positions: Callable = _populate(stage, kind, starts, targets)
	var result: Vector3 = Vector3()
	for frame: int in WARM_FRAMES + FRAMES:
		var began: int = Time.get_ticks_usec()
		await process_frame
		var physics: int = Time.get_ticks_usec() - began
		await physics_frame
		if frame >= WARM_FRAMES:
			result += Vector3(physics, Time.get_ticks_usec() - began, 0) / 1000.0 / FRAMES
	var ends: PackedVector3Array = positions.call()
	for index: int in count:
		var target: Vector3 = targets[index]
		result.z += (starts[index].distance_to(target) - ends[index].distance_to(target)) / count
	stage.free()
	return result


func _places(mesh: NavigationMesh, count: int) -> PackedVector3Array:
	var polygons: Array[PackedInt32Array] = []
	polygons.assign(range(mesh.get_polygon_count()).map(mesh.get_polygon))
	var server: ThrongServer = ThrongServer.new()
	server.set_surface(0, ThrongMesh.from_polygons(mesh.vertices, polygons, {}), {})
	return server.get_random_points(count, 1, {})


## Returns a way to read where they are.
func _populate(
	stage: Node, kind: String, starts: PackedVector3Array, targets: PackedVector3Array
) -> Callable:
	if kind == "ThrongCrowd3D":
		var crowd: ThrongCrowd3D = ThrongCrowd3D.new()
		stage.add_child(crowd)
		crowd.set_targets(crowd.spawn(starts), targets)
		return crowd.world.server.get_positions.bind(crowd.ids)
	var bodies: Array[Node3D] = []
	for index: int in starts.size():
		var body: Node3D = GodotWalker.new() if kind == KINDS[0] else Node3D.new()
		if kind == "ThrongAgent3D":
			body.add_child(ThrongAgent3D.new())
			body.get_child(0).moves_parent = true
			body.get_child(0).angular_speed = 0.0
		body.position = starts[index]
		stage.add_child(body)
		body.get_child(0).target_position = targets[index]
		bodies.append(body)
	return func() -> Array: return bodies.map(func(body: Node3D) -> Vector3: return body.position)
