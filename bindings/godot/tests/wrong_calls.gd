extends "res://tests/suite.gd"


func test_the_server_names_the_cause_and_goes_on() -> void:
	var server: ThrongServer = yard().part.world.server
	var id: int = server.spawn([Vector3(5, 0, 5)], {})[0]
	var bake: ThrongBake = ThrongBake.new()
	var before: String = server.get_state_hash()
	var calls: Dictionary[String, Callable] = {
		"radious": server.spawn.bind([Vector3(5, 0, 5)], {radious = 1}),
		"`speed`": server.set_settings.bind(id, {speed = "fast"}),
		"pedestrian": server.set_settings.bind(id, {preset = "person"}),
		"mesh": server.spawn.bind([Vector3(500, 0, 5)], {}),
		"2 vectors for 1": server.set_targets.bind([id], [Vector3(), Vector3()]),
		"destination": server.set_targets.bind([id], [Vector3(NAN, 0, 0)]),
		"not in this crowd": server.get_positions.bind([-7]),
		"step": server.step.bind(-1.0),
		"restore": server.restore.bind(PackedByteArray([1, 2, 3])),
		"`detail`": server.set_detail.bind([id], 4),
		"not watched": server.get_hand_off.bind(id),
		"`kind`": server.give_order.bind(id, {}),
		"null": server.set_surface.bind(0, null, {}),
		"empty": server.set_surface.bind(0, ThrongMesh.new(), {}),
		"stale": server.remove_link.bind(99),
		"blend": server.get_transforms.bind([id], 7.0, false),
		"not been started": bake.finish,
	}
	for cause: String in calls:
		check(not calls[cause].call(), cause)
		take_error(cause)
	check(server.get_state_hash() == before and server.step(0.1))


func test_nodes_say_once_what_is_wrong_and_recover() -> void:
	add(ThrongSurface3D.new())
	take_error("walkable")
	yard()
	add(Node.new(), {}, [ThrongAgent3D.new()])
	take_error("Node3D")
	var agent: ThrongAgent3D = walker(Vector3(5, 0, 5), {radius = -1.0})
	await wait(0.5)
	take_error("radius")
	agent.radius = 0.4
	var link: Node = add(ThrongLink3D.new(), {width = -1.0})
	await wait(0.5)
	take_error("width")
	link.width = 1.0
	await wait(0.1)
	check(agent.id != 0 and link.part.id != 0)
	check(not add(ThrongGroup.new()).move_to(Vector3(5, 0, 5)))
	take_error("group")


func test_a_damaged_mesh_is_refused_and_kept() -> void:
	var mesh: ThrongMesh = ThrongMesh.new()
	mesh.bytes = PackedByteArray([1, 2, 3])
	take_error("byte")
	check(mesh.bytes == PackedByteArray([1, 2, 3]))
