extends "res://tests/suite.gd"


func way(surface: ThrongSurface3D, from: Vector3, to: Vector3) -> PackedVector3Array:
	return surface.part.world.server.find_path(from, to, {})


func test_meshes_are_baked_in_the_space_of_the_surface() -> void:
	var plane: PlaneMesh = PlaneMesh.new()
	plane.size = Vector2(20, 4)
	var ground: Node = with(MeshInstance3D.new(), {mesh = plane})
	var pose: Dictionary = {position = Vector3(100, 5, 0), rotation = Vector3(0, PI / 2.0, 0)}
	var surface: Node = add(ThrongSurface3D.new(), pose.merged({source = 0}), [ground])
	var end: Vector3 = way(surface, Vector3(100, 5, 0), Vector3(100, 5, 50))[-1]
	check(end.distance_to(Vector3(100, 5, 9.5)) < 0.2, end)


func test_a_navigation_mesh_of_godot_is_taken_as_it_is() -> void:
	var wall: Node = solid(Vector3(-0.5, 0, -30), Vector3(0.5, 3, 6))
	var region: NavigationRegion3D = add(NavigationRegion3D.new(), {}, [floor_of(30), wall])
	region.navigation_mesh = NavigationMesh.new()
	region.bake_navigation_mesh(false)
	add(ThrongSurface3D.new(), {navigation_mesh = region.navigation_mesh})
	var agent: ThrongAgent3D = walker(Vector3(-8, 0, 0), {target_position = Vector3(8, 0, 0)})
	await until(func() -> bool: return place(agent).x > 0.0, 6.0)
	check(place(agent).z > 6.3, place(agent))
	await until(agent.is_target_reached, 6.0)


func test_a_bake_on_a_thread_replaces_the_mesh_and_is_saved_with_it() -> void:
	var surface: ThrongSurface3D = yard()
	surface.get_child(1).free()
	surface.bake()
	check(surface.is_baking() and way(surface, Vector3(-8, 0, 0), Vector3(8, 0, 0)).size() > 2)
	await surface.bake_finished
	check(way(surface, Vector3(-8, 0, 0), Vector3(8, 0, 0)).size() == 2)
	check(ResourceSaver.save(surface.baked, "res://baked.tres") == OK)
	var loaded: ThrongMesh = ResourceLoader.load("res://baked.tres", "", 0)
	check(loaded != surface.baked and loaded.get_triangles() == surface.baked.get_triangles())
	check(not loaded.get_triangles().is_empty())


func test_pieces_join_and_a_door_shuts() -> void:
	var piece: ThrongSurface3D
	for x: float in [0.0, 10.0]:
		var settings: Dictionary = {position = Vector3(x, 0, 0), use_edge_connections = true}
		piece = add(ThrongSurface3D.new(), settings, [floor_of(5)])
	var door: Node = add(ThrongObstacle3D.new(), {position = Vector3(8, 0, 0), enabled = false})
	with(door, {size = Vector3(1, 4, 12), carve_navigation_mesh = true})
	for is_shut: bool in [false, true, false]:
		door.enabled = is_shut
		await wait(0.2)
		check((way(piece, Vector3(), Vector3(12, 0, 0))[-1].x == 12.0) != is_shut, is_shut)


func test_a_platform_carries_its_rider() -> void:
	var ferry: Node = add(ThrongSurface3D.new(), {is_platform = true}, [floor_of(4)])
	var rider: ThrongAgent3D = walker(Vector3(1, 0, 0))
	await wait(0.2)
	for step: int in 100:
		ferry.position.z += 0.1
		await get_tree().physics_frame
	await wait(0.1)
	check(place(rider).distance_to(Vector3(1, 0, 10)) < 0.2, place(rider))
