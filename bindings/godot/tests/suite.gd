extends Node3D
## What the tests share. Any error that a test does not take fails it.

var errors: Array[String]


func check(holds: bool, what: Variant = "") -> void:
	if not holds:
		push_error("a check fails: %s" % [what])


func take_error(part: String) -> void:
	var heard: String = errors.pop_back() if errors.size() == 1 else ""
	check(part in heard, "one error should say %s, and not %s" % [part, heard])


func with(node: Node, properties: Dictionary, children: Array[Node] = []) -> Node:
	for key: StringName in properties:
		check(key in node, key)
		node.set(key, properties[key])
	for child: Node in children:
		node.add_child(child)
	return node


func add(node: Node, properties: Dictionary = {}, children: Array[Node] = []) -> Node:
	add_child(with(node, properties, children))
	return node


func solid(low: Vector3, high: Vector3) -> StaticBody3D:
	var box: BoxShape3D = BoxShape3D.new()
	box.size = high - low
	var shape: Node = with(CollisionShape3D.new(), {shape = box})
	return with(StaticBody3D.new(), {position = (low + high) / 2.0}, [shape])


func floor_of(half: float) -> StaticBody3D:
	return solid(Vector3(-half, -1, -half), Vector3(half, 0, half))


## A floor of 30 m with a wall along z, which leaves a way at its +z end.
func yard() -> ThrongSurface3D:
	var wall: Node = solid(Vector3(-0.5, 0, -15), Vector3(0.5, 3, 6))
	return add(ThrongSurface3D.new(), {}, [floor_of(15), wall])


func walker(at: Vector3, properties: Dictionary = {}) -> ThrongAgent3D:
	var agent: ThrongAgent3D = with(ThrongAgent3D.new(), properties.merged({moves_parent = true}))
	add(Node3D.new(), {position = at}, [agent])
	return agent


func character(at: Vector3) -> ThrongAgent3D:
	var agent: ThrongAgent3D = with(ThrongAgent3D.new(), {base_offset = 1.0, watched = true})
	var shape: Node = with(CollisionShape3D.new(), {shape = CapsuleShape3D.new()})
	var body: CharacterBody3D = add(
		CharacterBody3D.new(), {position = at + Vector3.UP * 1.01}, [shape, agent]
	)
	var move: Callable = func(safe_velocity: Vector3) -> void:
		body.velocity = safe_velocity
		body.move_and_slide()
	agent.velocity_computed.connect(move)
	return agent


func wait(seconds: float) -> void:
	for frame: int in ceili(seconds * Engine.physics_ticks_per_second):
		await get_tree().physics_frame


func until(holds: Callable, seconds: float) -> void:
	for frame: int in ceili(seconds * Engine.physics_ticks_per_second):
		await get_tree().physics_frame
		if holds.call():
			return
	check(false, "it takes more than %s s" % seconds)


func heard_from(node: Node, signals: Array[String]) -> Array[String]:
	var heard: Array[String] = []
	for each: String in signals:
		node.connect(each, func(..._arguments: Array) -> void: heard.append(each))
	return heard


func place(agent: ThrongAgent) -> Variant:
	return agent.get_parent().global_position
