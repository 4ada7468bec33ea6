extends SceneTree

func _init():
	var file = File.new()
	file.open("cases.json", File.READ)
	var cases = parse_json(file.get_as_text())
	for number in cases.size():
		var policy = load("case%d.gd" % number).new()
		for answer in cases[number]:
			if answer["is_first"]:
				policy.reset(1)
			print(":" + to_json(policy.tick(answer["measures"], answer["status"], answer)))
	quit()
