class_name ThrongWorld
extends Node
## Steps the crowd of one 2D or 3D world, after the scripts of each physics frame.
##
## Throng's other nodes make one when they need it. Add your own to a scene to change its settings.

## Before each step. Nodes tell the [member server] what has changed.
signal stepping(delta: float)
## After each step, once the agents have had their signals.
signal stepped

const GROUP: StringName = &"throng_worlds"
const CLIENTS: StringName = &"throng_clients"
const SURFACES: StringName = &"throng_surfaces"

## Whether it serves the 2D nodes of its viewport, and not the 3D ones.
@export var is_2d: bool = false
## How many pixels of a 2D world make a metre. Agents are tuned for bodies of about a metre.
@export_range(1.0, 1000.0) var pixels_per_metre: float = 32.0
## How many threads step the crowd, or 0 for all cores. It never changes a result.
@export_range(0, 64) var threads: int = 0:
	set(value):
		threads = value
		_configure()
## The most search work in one step, or 0 to let it grow with the queue.
@export var search_budget: int = 0:
	set(value):
		search_budget = value
		_configure()
## Whether agents keep left when they meet.
@export var keep_left: bool = false:
	set(value):
		keep_left = value
		_configure()
## Draws the mesh with its holes, and the routes of agents that have their own flag set.
@export var debug_enabled: bool = false

## The crowd itself, for queries and for agents without nodes. It works in metres.
var server: ThrongServer = ThrongServer.new()
## The agent nodes that are in the crowd, or wait for ground to stand on.
var agents: Array[ThrongAgent] = []

var _viewport: Viewport
var _drawing: ThrongDrawing


## The world that [param node] belongs to.
static func of(node: Node, wants_2d: bool) -> ThrongWorld:
	var viewport: Viewport = node.get_viewport()
	var key: StringName = &"throng_world_2d" if wants_2d else &"throng_world_3d"
	for world: ThrongWorld in node.get_tree().get_nodes_in_group(GROUP):
		if world.is_2d == wants_2d and world._viewport == viewport and not world._is_own():
			return world
	if not viewport.has_meta(key):
		var made: ThrongWorld = ThrongWorld.new()
		made.is_2d = wants_2d
		made.set_meta(GROUP, true)
		viewport.set_meta(key, made)
		made._adopt.call_deferred(viewport)
	return viewport.get_meta(key)


## Has [param rejoin] called whenever [param node] may belong to another world than before.
static func enrol(node: Node, rejoin: Callable) -> void:
	node.set_meta(&"_throng_rejoin", rejoin)
	node.add_to_group(CLIENTS)


func _init() -> void:
	process_physics_priority = 1000


func _enter_tree() -> void:
	_viewport = get_viewport()
	add_to_group(GROUP)
	ThrongWorld._have_all_rejoin.call_deferred()


func _exit_tree() -> void:
	ThrongWorld._have_all_rejoin.call_deferred()


func _physics_process(delta: float) -> void:
	# A time scale of 0 stops the crowd.
	if delta >= 1e-6:
		step(delta)


func _process(_delta: float) -> void:
	var wanted: bool = debug_enabled or agents.any(_wants_drawing)
	if wanted and _drawing == null:
		_drawing = ThrongDrawing.new()
		add_child(_drawing, false, INTERNAL_MODE_BACK)
	if _drawing != null:
		_drawing.show_world(self)


## Takes one step. To step it yourself, turn its physics processing off.
func step(delta: float) -> void:
	stepping.emit(delta)
	var moved: PackedInt64Array = []
	var places: PackedVector3Array = []
	for agent: ThrongAgent in agents:
		if agent.read_body():
			moved.append(agent.id)
			places.append(agent.body_position)
	server.set_positions(moved, places)
	if server.step(delta):
		_answer_agents(delta)
		stepped.emit()


## Adds the surfaces that are in the tree and not yet ready, so that no _ready comes too early.
func gather_surfaces() -> void:
	for surface: Node in Engine.get_main_loop().get_nodes_in_group(SURFACES):
		if not surface.is_node_ready() and surface.part.world == null:
			surface.join_early()


## A point or a velocity of this 2D world, in the server's metres.
func to_metres(pixels: Vector2) -> Vector3:
	return Vector3(pixels.x, 0.0, pixels.y) / pixels_per_metre


## The reverse of [method to_metres].
func to_pixels(metres: Vector3) -> Vector2:
	return Vector2(metres.x, metres.z) * pixels_per_metre


## All is read first, as a handler may free any agent.
func _answer_agents(delta: float) -> void:
	var joined: Array[ThrongAgent] = []
	var ids: PackedInt64Array = []
	for agent: ThrongAgent in agents:
		if agent.id != 0 and server.has_agent(agent.id):
			joined.append(agent)
			ids.append(agent.id)
		else:
			agent.id = 0
	var positions: PackedVector3Array = server.get_positions(ids)
	var velocities: PackedVector3Array = server.get_velocities(ids)
	var headings: PackedFloat32Array = server.get_headings(ids)
	for event: Dictionary in server.get_events():
		var listener: ThrongAgent = instance_from_id(event.owner) as ThrongAgent
		if listener != null:
			listener.take_event(event)
	for index: int in joined.size():
		if is_instance_valid(joined[index]) and joined[index].id == ids[index]:
			joined[index].take_step(positions[index], velocities[index], headings[index], delta)


func _configure() -> void:
	server.configure({threads = threads, search_budget = search_budget, keep_left = keep_left})


func _is_own() -> bool:
	return has_meta(GROUP)


func _adopt(viewport: Variant) -> void:
	if is_instance_valid(viewport):
		viewport.add_child(self, false, INTERNAL_MODE_BACK)
	else:
		queue_free()


static func _have_all_rejoin() -> void:
	for node: Node in Engine.get_main_loop().get_nodes_in_group(CLIENTS):
		node.get_meta(&"_throng_rejoin").call()


static func _wants_drawing(agent: ThrongAgent) -> bool:
	return agent.debug_enabled
