extends "res://tests/suite.gd"
## Nodes come, go and stop in any order.


func test_a_node_above_a_csg_level_spawns_in_its_ready() -> void:
	var crowd: ThrongCrowd3D = with(ThrongCrowd3D.new(), {count = 3})
	crowd.ready.connect(crowd.spawn.bind([Vector3(1, 0, 1)]))
	crowd.ready.connect(crowd.send_all.bind(Vector3(7, 0, 7)))
	var ground: Node = with(CSGBox3D.new(), {size = Vector3(20, 1, 20), use_collision = true})
	ground.position.y = -0.5
	add(Node.new(), {}, [crowd, with(ThrongSurface3D.new(), {}, [ground])])
	check(crowd.ids.size() == 1)
	await wait(10.0)
	check(crowd.world.server.find_agents(Vector3(7, 0, 7), 3.0, 0, 0).size() == 4)


func test_a_crowd_waits_for_ground_and_stands_while_disabled_or_out_of_time() -> void:
	var crowd: ThrongCrowd3D = add(ThrongCrowd3D.new(), {count = 5, wander = true})
	await wait(0.1)
	yard()
	await wait(1.0)
	var read: Callable = crowd.world.server.get_positions.bind(crowd.ids.slice(0, 1))
	crowd.process_mode = Node.PROCESS_MODE_DISABLED
	var before: PackedVector3Array = read.call()
	await wait(0.5)
	crowd.process_mode = Node.PROCESS_MODE_INHERIT
	Engine.time_scale = 0.0
	await wait(0.1)
	Engine.time_scale = 1.0
	check(crowd.ids.size() == 5 and read.call()[0].distance_to(before[0]) < 0.05)
	await wait(1.0)
	check(read.call()[0].distance_to(before[0]) > 0.5)


func test_all_move_into_a_world_that_comes_later_and_out_when_it_goes() -> void:
	yard()
	var agent: ThrongAgent3D = walker(Vector3(8, 0, -8), {target_position = Vector3(8, 0, 8)})
	await wait(0.5)
	var world: ThrongWorld = add(ThrongWorld.new())
	await wait(0.5)
	check(agent.world == world and agent.get_status() == "moving")
	world.free()
	await until(agent.is_target_reached, 6.0)


func test_a_chase_and_a_march_outlast_a_new_parent() -> void:
	yard()
	var prey: ThrongAgent3D = walker(Vector3(8, 0, -8))
	var hunter: ThrongAgent3D = walker(Vector3(3, 0, -12))
	var soldier: ThrongAgent3D = walker(Vector3(-8, 0, -10))
	var group: ThrongGroup = add(ThrongGroup.new())
	group.members = [soldier, walker(Vector3(-6, 0, -10))]
	group.move_to(Vector3(-8, 0, 10))
	hunter.follow(prey, 2.0)
	await wait(0.5)
	check(not soldier.is_navigation_finished())
	for agent: ThrongAgent3D in [prey, hunter, soldier]:
		agent.get_parent().reparent(add(Node3D.new()))
	prey.target_position = Vector3(8, 0, 10)
	await wait(12.0)
	check(place(hunter).distance_to(place(prey)) < 2.1 and place(prey).z > 9.0, place(hunter))
	check(place(soldier).z > 8.0 and soldier.is_navigation_finished(), place(soldier))


func test_a_link_goes_with_its_platform_and_a_hole_with_its_scale() -> void:
	yard()
	var ferry: Node = add(ThrongSurface3D.new(), {is_platform = true}, [floor_of(4)])
	var link: Node = add(ThrongLink3D.new(), {end_platform = ferry})
	var hole: Node = add(ThrongObstacle3D.new(), {carve_navigation_mesh = true})
	check(link.part.id != 0 and hole.part.id != 0)
	ferry.free()
	hole.scale = Vector3.ZERO
	await wait(0.1)
	check(link.part.id == 0 and hole.part.id == 0)
