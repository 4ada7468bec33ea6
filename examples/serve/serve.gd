# The serving loop of a game for Niwaki, in GDScript for Godot 3. Copy it; docs/protocol.md has the messages.
#
# Call `serve` from a script that extends SceneTree, and then `quit()`. `greeting` declares the game, and
# `episode.new(seed)` makes an episode, which has these methods:
#   observe()     returns {"measures": ...}, and perhaps "at", "things", "map" and "can"
#   act(message)  does message.action, and returns {"reward": ..., "done": ...} or {"status": "failure"}
#   picture()     optional: returns some lines of text, for replays
#
# In Godot 4, write JSON.stringify for to_json and JSON.parse_string for parse_json, read with
# OS.read_string_from_stdin, and set the project's flush_stdout_on_print.

var _games = {}
var _is_watched = {}


func serve(greeting, episode):
	greeting["protocol"] = 2
	print(to_json(greeting))
	var line = _read_line()
	while line != "":
		var message = parse_json(line)
		var answers = []
		for part in message.get("batch", [message]):
			answers.append(_answer(part, episode))
		print(to_json({"batch": answers} if message.has("batch") else answers[0]))
		line = _read_line()


func _answer(message, episode):
	var slot = int(message.get("slot", 0))
	if message.has("reset"):
		_games[slot] = episode.new(int(message["reset"]))
		_is_watched[slot] = message.get("watch", false)
	var game = _games[slot]
	var result = {} if message.has("reset") else game.act(message)
	var seen = game.observe()
	for key in seen:
		result[key] = seen[key]
	if _is_watched[slot] and game.has_method("picture"):
		result["frame"] = game.picture()
	return result


# Godot 3 cannot read a pipe, so a program is started for each line. Declare "slots" to need fewer lines.
func _read_line():
	var output = []
	OS.execute("head", ["-n", "1"], true, output)
	return output[0].strip_edges() if output else ""
