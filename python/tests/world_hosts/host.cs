// It reads the calls that host.c does.
using System;
using Policies;

static class Host
{
    static void Play(IPolicy policy, string file)
    {
        foreach (var line in System.IO.File.ReadAllLines(file))
        {
            var words = line.Split(' ');
            string call = words[0], a = words[1], b = words[2];
            double x = double.Parse(words[3]), y = double.Parse(words[4]), z = double.Parse(words[5]);
            if (call == "R") policy.Reset(1);
            if (call == "P") { policy.SeePlayer(x, y); policy.Can = null; }
            if (call == "C") policy.SeeCell(x, y, a == "_" ? " " : a);
            if (call == "T") policy.SeeThing(a, x, y, z);
            if (call == "F") policy.SeeField(a, x);
            if (call == "W") policy.SeeCategory(a, b);
            if (call == "A") policy.Can = new[] { a, b };
            if (call != "M") continue;
            var sent = policy.Tick(new Measures { Heat = x, Ammo = y, Sees = z != 0, Pose = b == "_" ? null : b }, a);
            Console.Write($":{{\"action\": \"{sent.Action}\", \"resumed\": {(sent.Resumed ? 1 : 0)}, \"halted\": \"{sent.Halted}\"");
            for (int at = 0; at < sent.Numbers.Length; at++) Console.Write($", \"{sent.Names[at]}\": \"{sent.Numbers[at]:R}\"");
            Console.WriteLine("}");
        }
    }

    static void Main()
    {
----
        Play(new CaseCASE(), "caseCASE.txt");
----
    }
}
