extends "res://tests/suite.gd"


func test_the_crossing_has_the_hashes_that_it_has_in_rust() -> void:
	var world: ThrongWorld = add(ThrongWorld.new())
	world.set_physics_process(false)
	var bake: ThrongBake = ThrongBake.new()
	bake.add_box(Vector3(-20, -1, -10), Vector3(-1, 0, 10), 0)
	bake.add_box(Vector3(1, -1, -10), Vector3(20, 0, 10), 0)
	bake.start({}, null)
	add(ThrongSurface3D.new(), {baked = bake.finish()})
	var ends: Dictionary = {start_position = Vector3(-2, 0, 0), end_position = Vector3(2, 0, 0)}
	add(ThrongLink3D.new(), ends.merged({width = 12.0}))
	var wall: Dictionary = {position = Vector3(8, 1, 0), size = Vector3(1, 2, 4)}
	add(ThrongObstacle3D.new(), wall.merged({carve_navigation_mesh = true}))
	add(ThrongObstacle3D.new(), {position = Vector3(-8, 0, 1), radius = 1.0})
	var crowd: ThrongCrowd3D = add(ThrongCrowd3D.new(), {max_speed = 4.0})
	for z: int in range(-7, 8, 2):
		crowd.set_targets(crowd.spawn([Vector3(-15, 0, z)]), [Vector3(15, 0, -z)])
	var wanted: String = FileAccess.get_file_as_string(OS.get_cmdline_user_args()[0])
	for step: int in 800:
		world.step(1.0 / 32.0)
		if world.server.get_state_hash() != wanted.get_slice("\n", step):
			check(false, "they part in step %d" % step)
			return


func test_twenty_thousand_wander_into_a_multimesh() -> void:
	add(ThrongSurface3D.new(), {}, [floor_of(200)])
	var settings: Dictionary = {count = 20000, wander = true, use_custom_data = true}
	var crowd: ThrongCrowd3D = add(ThrongCrowd3D.new(), settings)
	var heard: Array[String] = heard_from(crowd, ["navigation_finished"])
	await wait(3.0)
	crowd.remove(crowd.ids.slice(0, 10))
	crowd.draw(1.0)
	var last: PackedFloat32Array = crowd.multimesh.buffer.slice(-16)
	var position_of_last: Vector3 = crowd.world.server.get_positions([crowd.ids[-1]])[0]
	check(crowd.multimesh.instance_count == 19990 and crowd.get_child_count() == 0)
	check(Vector3(last[3], last[7], last[11]) == position_of_last and last[12] > 0.5, last)
	check(not heard.is_empty())


func test_a_group_of_nodes_and_instances_marches_and_a_save_replays() -> void:
	yard()
	var crowd: ThrongCrowd3D = add(ThrongCrowd3D.new())
	var group: ThrongGroup = add(ThrongGroup.new(), {formation = "line"})
	group.members = [walker(Vector3(-9, 0, 0)), walker(Vector3(-9, 0, 2))]
	group.member_ids = crowd.spawn([Vector3(-7, 0, 0), Vector3(-7, 0, 2)])
	var heard: Array[String] = heard_from(group, ["arrived"])
	check(group.move_to(Vector3(8, 0, 0), Vector3.RIGHT))
	await until(func() -> bool: return not heard.is_empty(), 25.0)
	check(group.get_status() == "arrived" and absf(place(group.members[0]).x - 8.0) < 0.3)

	var server: ThrongServer = crowd.world.server
	group.patrol([Vector3(8, 0, -8), Vector3(8, 0, 8)])
	var saved: PackedByteArray = server.save()
	var hashes: Array[String] = [server.get_state_hash()]
	for turn: int in 2:
		check(server.restore(saved))
		for step: int in 60:
			server.step(0.05)
		hashes.append(server.get_state_hash())
	check(hashes[0] != hashes[1] and hashes[1] == hashes[2], hashes)


func test_the_demo_runs_and_draws_its_mesh_and_route() -> void:
	var demo: Node = add(load("res://demo.tscn").instantiate())
	demo.world.debug_enabled = true
	await wait(1.0)
	var drawing: ThrongDrawing = demo.world.get_child(0, true)
	check(drawing.ground.size() > 30 and drawing.routes[-1].z == 26.0)
	check(drawing.get_child(0).mesh.get_surface_count() == 1)
	await until(demo.agent.is_target_reached, 60.0)
