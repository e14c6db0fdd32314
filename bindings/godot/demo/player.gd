extends CharacterBody3D
## The physics owns this body. The agent goes on from wherever it gets to.


func _ready() -> void:
	$Agent.velocity_computed.connect(_move)


func _move(safe_velocity: Vector3) -> void:
	velocity = safe_velocity
	move_and_slide()
