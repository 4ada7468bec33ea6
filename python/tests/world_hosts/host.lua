local json = require("cjson")
for number, answers in ipairs(json.decode(io.open("cases.json"):read("*a"))) do
  local policy = require("case" .. number - 1).new()
  for _, answer in ipairs(answers) do
    if answer.is_first then policy:reset(1) end
    print(":" .. json.encode(policy:tick(answer.measures, answer.status, answer)))
  end
end
