extends "res://tests/suite.gd"

const SIGNALS: Array[String] = [
	"path_changed", "waypoint_reached", "link_reached", "target_reached", "navigation_finished"
]


func test_it_moves_and_turns_its_parent_and_signals_as_godot_does() -> void:
	var agent: ThrongAgent3D = walker(Vector3(-8, 0, 0), {target_position = Vector3(8, 0, 0)})
	yard()
	var heard: Array[String] = heard_from(agent, SIGNALS)
	await wait(2.0)
	check(agent.is_target_reachable() and agent.get_final_position().x == 8.0)
	check(agent.get_next_path_position() == agent.get_current_navigation_path()[0])
	var velocity: Vector3 = agent.world.server.get_velocities([agent.id])[0]
	check(velocity.normalized().dot(-agent.get_parent().basis.z) > 0.99)
	await until(agent.is_navigation_finished, 10.0)
	check(agent.is_target_reached() and agent.distance_to_target() < 0.4)
	check(heard.slice(0, 2) == ["path_changed", "waypoint_reached"], heard)
	check(heard.slice(-2) == ["target_reached", "navigation_finished"], heard)


func test_a_target_off_the_mesh_is_approached_and_not_reached() -> void:
	yard()
	var agent: ThrongAgent3D = walker(Vector3(8, 0, 0), {target_position = Vector3(90, 0, 0)})
	await until(agent.is_navigation_finished, 5.0)
	check(place(agent).x > 14.0 and not agent.is_target_reached(), place(agent))


func test_at_a_lower_detail_it_is_steered_less_often() -> void:
	yard()
	# Slow enough to be far from braking, for which it is steered on every step.
	var properties: Dictionary = {
		target_position = Vector3(14, 0, 9), detail = 2, acceleration = 2.0, max_speed = 2.0
	}
	var agent: ThrongAgent3D = walker(Vector3(5, 0, 9), properties)
	await wait(0.5)
	var speeds: Dictionary = {}
	for frame: int in 16:
		await get_tree().physics_frame
		speeds[agent.world.server.get_velocities([agent.id])[0]] = true
	check(speeds.size() in range(4, 7), speeds)


func test_a_character_body_owns_its_place_and_is_answered_after_arrival() -> void:
	yard()
	var agent: ThrongAgent3D = character(Vector3(-8, 0, 0))
	agent.target_position = Vector3(-8, 0, 8)
	await wait(1.0)
	agent.get_parent().position.x -= 3.0
	await wait(0.1)
	check(agent.get_hand_off().movement.withheld == "host_body", agent.get_hand_off())
	check(agent.get_hand_off().desired_velocity.value.x > 0.5, agent.get_hand_off())
	await until(agent.is_target_reached, 6.0)
	await wait(0.5)
	check(agent.get_hand_off().desired_velocity.withheld == "at_route_end", agent.get_hand_off())
	agent.velocity = Vector3(-2, 0, 0)
	await wait(1.5)
	check(place(agent).x < -10.0 and agent.is_navigation_finished(), place(agent))
	check(agent.get_hand_off().safe_velocity.value.is_equal_approx(Vector3(-2, 0, 0)))


func test_the_usual_script_of_a_navigation_agent_works_over_a_link() -> void:
	var near: Node = solid(Vector3(-12, -1, -5), Vector3(-1, 0, 5))
	add(ThrongSurface3D.new(), {}, [near, solid(Vector3(1, -1, -5), Vector3(12, 0, 5))])
	add(ThrongLink3D.new(), {start_position = Vector3(-2, 0, 3), end_position = Vector3(2, 0, 3)})
	var agent: ThrongAgent3D = character(Vector3(-8, 0, 0))
	var heard: Array[String] = heard_from(agent, ["link_reached", "target_reached"])
	var steer: Callable = func() -> bool:
		agent.set_target_position(Vector3(8, 0, 0))
		if agent.is_navigation_finished():
			return true
		var way: Vector3 = agent.get_next_path_position() - place(agent)
		agent.set_velocity(Vector3(way.x, 0, way.z).normalized() * 3.0)
		return false
	await until(steer, 12.0)
	check(heard == ["link_reached", "target_reached"], heard)
	check(place(agent).distance_to(Vector3(8, 1, 0)) < 0.5, place(agent))


func test_route_avoidance_and_physics_layers_stay_apart() -> void:
	add(ThrongSurface3D.new(), {}, [floor_of(15)])
	var stander: ThrongAgent3D = walker(Vector3(0, 0, 0), {avoidance_layers = 2, avoidance_mask = 0})
	var ghost: ThrongAgent3D = walker(Vector3(-5, 0, 0), {target_position = Vector3(5, 0, 0)})
	var stranger: ThrongAgent3D = walker(Vector3(9, 0, 9), {navigation_layers = 2})
	# The physics knows of this wall, and the mesh does not.
	add(solid(Vector3(-0.5, 0, -12), Vector3(0.5, 3, -4)))
	var stopped: ThrongAgent3D = character(Vector3(-5, 0, -8))
	stopped.target_position = Vector3(5, 0, -8)
	await until(ghost.is_target_reached, 5.0)
	check(absf(place(ghost).z) < 0.001 and place(stander).x == 0.0 and stranger.id == 0)
	await until(func() -> bool: return stopped.get_status() == "blocked", 6.0)
	check(place(stopped).x < 0.0)
	ghost.avoidance_mask = 3
	ghost.target_position = Vector3(-5, 0, 0)
	await until(func() -> bool: return place(ghost).x < 0.0, 5.0)
	check(absf(place(ghost).z) > 0.9, place(ghost))


func test_one_that_is_disabled_stops_and_one_that_is_freed_leaves() -> void:
	yard()
	var agent: ThrongAgent3D = walker(Vector3(8, 0, -8), {target_position = Vector3(8, 0, 8)})
	var server: ThrongServer = agent.world.server
	await wait(1.0)
	agent.get_parent().process_mode = Node.PROCESS_MODE_DISABLED
	var before: Vector3 = place(agent)
	await wait(1.0)
	check(place(agent) == before and server.find_agents(before, 99.0, 0, 0).is_empty())
	agent.get_parent().process_mode = Node.PROCESS_MODE_INHERIT
	agent.target_reached.connect(agent.get_parent().queue_free)
	await wait(6.0)
	check(not is_instance_valid(agent) and server.find_agents(before, 99.0, 0, 0).is_empty())


func test_in_2d_it_goes_round_a_carved_wall_and_over_a_link() -> void:
	add(ThrongWorld.new(), {is_2d = true, pixels_per_metre = 20.0, debug_enabled = true})
	var square: NavigationPolygon = NavigationPolygon.new()
	square.vertices = [Vector2(0, 0), Vector2(400, 0), Vector2(400, 400), Vector2(0, 400)]
	square.add_polygon([0, 1, 2, 3])
	for x: float in [0.0, 450.0]:
		add(ThrongSurface2D.new(), {navigation_polygon = square, position = Vector2(x, 0)})
	add(ThrongLink2D.new(), {start_position = Vector2(390, 50), end_position = Vector2(460, 50)})
	var wall: Dictionary = {position = Vector2(200, 100), size = Vector2(20, 400)}
	add(ThrongObstacle2D.new(), wall.merged({carve_navigation_mesh = true}))
	var agent: ThrongAgent2D = ThrongAgent2D.new()
	with(agent, {moves_parent = true, radius = 10.0, debug_enabled = true})
	agent.target_position = Vector2(700, 200)
	add(Node2D.new(), {position = Vector2(50, 50)}, [agent])
	await until(func() -> bool: return place(agent).x > 200.0, 6.0)
	check(place(agent).y > 305.0, place(agent))
	await until(agent.is_target_reached, 12.0)
	check(agent.distance_to_target() <= 8.25, place(agent))
