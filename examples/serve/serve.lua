-- The serving loop of a game for Niwaki, in Lua. Copy it; docs/protocol.md has the messages. It needs lua-cjson.
--
-- `greeting` declares the game. `start(seed)` makes an episode, which has these methods:
--   observe()     returns { measures = ... }, and perhaps `at`, `things`, `map` and `can`
--   act(message)  does message.action, and returns { reward = ..., done = ... } or { status = "failure" }
--   picture()     optional: returns some lines of text, for replays
-- A measure that has no value is `require("cjson").null`.

local json = require("cjson")

return function(greeting, start)
  local slots = {}

  local function answer(message)
    local number = message.slot or 0
    if message.reset then slots[number] = { game = start(message.reset), is_watched = message.watch } end
    local game = slots[number].game
    local result = message.reset and {} or game:act(message)
    for key, value in pairs(game:observe()) do result[key] = value end
    if slots[number].is_watched and game.picture then result.frame = game:picture() end
    return result
  end

  local function send(message)
    io.write(json.encode(message), "\n")
    io.flush()
  end

  greeting.protocol = 2
  send(greeting)
  for line in io.lines() do
    local message = json.decode(line)
    for place, part in ipairs(message.batch or {}) do message.batch[place] = answer(part) end
    send(message.batch and message or answer(message))
  end
end
