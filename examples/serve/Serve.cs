// The serving loop of a game for Niwaki, in C#. Copy it; docs/protocol.md has the messages.
// It needs System.Text.Json, which .NET has, and Unity has as a package.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.Json;
using Fields = System.Collections.Generic.Dictionary<string, object>;

public interface IEpisode
{
    // Returns "measures", and with several agents "agent" and "side" too.
    Fields Observe();

    // Does the message's "action", and returns "reward" and "done", or "status": "failure".
    Fields Act(JsonElement message);

    // Returns some lines of text, for replays.
    string Picture();
}

public static class Niwaki
{
    // `greeting` declares the game, and `start` makes the episode of a seed.
    public static void Serve(Fields greeting, Func<long, IEpisode> start)
    {
        var slots = new Dictionary<int, (IEpisode Game, bool IsWatched)>();

        Fields Answer(JsonElement message)
        {
            int slot = message.TryGetProperty("slot", out var number) ? number.GetInt32() : 0;
            bool isReset = message.TryGetProperty("reset", out var seed);
            if (isReset) slots[slot] = (start(seed.GetInt64()), message.TryGetProperty("watch", out _));
            var (game, isWatched) = slots[slot];
            var result = isReset ? new Fields() : game.Act(message);
            foreach (var field in game.Observe()) result[field.Key] = field.Value;
            if (isWatched) result["frame"] = game.Picture();
            return result;
        }

        Console.WriteLine(JsonSerializer.Serialize(new Fields(greeting) { ["protocol"] = 2 }));
        for (string line; (line = Console.ReadLine()) != null;)
        {
            using var document = JsonDocument.Parse(line);
            var answer = document.RootElement.TryGetProperty("batch", out var batch)
                ? new Fields { ["batch"] = batch.EnumerateArray().Select(Answer).ToList() }
                : Answer(document.RootElement);
            Console.WriteLine(JsonSerializer.Serialize(answer));
        }
    }
}
