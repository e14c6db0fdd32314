extends Node3D
## A crowd wanders, and a body that the physics moves goes where you click.

@onready var world: ThrongWorld = $World
@onready var gate: ThrongObstacle3D = $Gate
@onready var camera: Camera3D = $Camera
@onready var agent: ThrongAgent3D = $Player/Agent


func _ready() -> void:
	agent.target_position = Vector3(12, 0, 26)


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton and event.is_pressed():
		var origin: Vector3 = camera.project_ray_origin(event.position)
		var direction: Vector3 = camera.project_ray_normal(event.position)
		var ground: Variant = world.server.pick_ground(origin, direction, {})
		if ground != null:
			agent.target_position = ground
	elif event.is_action_pressed("ui_select"):
		gate.enabled = not gate.enabled
		gate.visible = gate.enabled
	elif event.is_action_pressed("ui_focus_next"):
		world.debug_enabled = not world.debug_enabled
