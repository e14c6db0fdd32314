extends SceneTree
## Runs every method of the suites whose name starts with test_. The argument is a file of hashes.

const SUITES: Array[String] = ["agents", "crowds", "scene_tree", "surfaces", "wrong_calls"]


## Collects what goes to Godot's errors.
class Errors:
	extends Logger
	var heard: Array[String] = []

	func _log_error(
		_function: String,
		_file: String,
		_line: int,
		code: String,
		rationale: String,
		_editor_notify: bool,
		type: int,
		_backtraces: Array[ScriptBacktrace]
	) -> void:
		if type != ERROR_TYPE_WARNING:
			heard.append(code + rationale)


func _initialize() -> void:
	var errors: Errors = Errors.new()
	OS.add_logger(errors)
	var failures: int = 0
	for file: String in SUITES:
		var script: GDScript = load("res://tests/%s.gd" % file)
		for method: Dictionary in script.get_script_method_list():
			if not method.name.begins_with("test_"):
				continue
			# Each has a viewport of its own, and so a world of its own.
			var stage: SubViewport = SubViewport.new()
			stage.own_world_3d = true
			var suite: Node = script.new()
			suite.errors = errors.heard
			stage.add_child(suite)
			await process_frame
			root.add_child(stage)
			await suite.call(method.name)
			await process_frame
			stage.free()
			print("ok     " if errors.heard.is_empty() else "FAILED ", method.name)
			failures += errors.heard.size()
			errors.heard.clear()
	print("all passed" if failures == 0 else "some failed")
	quit(mini(failures, 1))
