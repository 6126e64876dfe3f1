// Inputs, snapshots, phases and faults. BUG names what goes wrong in frame 2. With an argument, it
// plays World.cs or Records.cs instead.
using System;
using System.Collections.Generic;
using Retick;

namespace Play
{
    [RetickDescribe]
    internal interface ICommand { }

    internal sealed class Move : ICommand
    {
        public (sbyte, float) To;
    }

    internal sealed class Shout : ICommand
    {
        public string Text;
    }

    [RetickDescribe]
    internal struct Setup
    {
        public ulong Seed;
    }

    internal partial class Entity
    {
        [RetickKey] public int Id { get; set; }
        private int age = 1;

        public void Grow()
        {
            age += age;
        }
    }

    internal sealed class Soldier : Entity
    {
        public int Hp = 5;
        public Entity Friend;

        [RetickName("Strength")] public int Strength => Hp >= 0 ? 2 * Hp : throw new InvalidOperationException("no strength");
    }

    [RetickDescribe]
    internal sealed class Game
    {
        public Setup Setup;
        public readonly List<Soldier> Soldiers = new List<Soldier>();
        public HashSet<Entity> Chosen = new HashSet<Entity>();
        public Stack<ICommand> History = new Stack<ICommand>();
        public Dictionary<(int, int), TimeSpan> Visits = new Dictionary<(int, int), TimeSpan>();
        public int[,] Heights = new int[2, 3];
        public char[][] Rows = { new[] { 'é' }, null };
        public Game Chain;

        private void Step(int frame, string bug, Recorder recorder)
        {
            recorder.Phase("spawn");
            Soldiers.Add(new Soldier { Id = 10 - frame, Friend = frame > 0 ? Soldiers[0] : null });
            Chosen.Add(Soldiers[frame]);
            Soldiers[0].Grow();
            Visits[(frame, 1)] = TimeSpan.FromSeconds(frame);
            Heights[1, frame % 3]++;
            recorder.Trace("draw", frame);
            recorder.Phase("fight");
            if (frame == 2)
            {
                Soldiers[1].Hp -= bug == "throw" ? 9 : 0;
                Soldiers[1].Id += bug == "duplicate" ? 1 : 0;
                Heights[0, 2] += bug == "height" ? 1 : 0;
                for (int i = 0; bug == "deep" && i < 600; i++)
                {
                    Chain = new Game { Chain = Chain };
                }
            }
        }

        private static void Main(string[] arguments)
        {
#if NET
            if (arguments is ["records"])
            {
                Records.Camp.Play();
                return;
            }
#endif
            if (arguments.Length > 0)
            {
                World.Play(arguments[0] == "garbage");
                return;
            }
            var game = new Game();
            int frame = 0;
            Recorder recorder = null;
            recorder = new Recorder(new Options
            {
                Program = "game",
                Capture = into => into.State("game", game),
                Save = () => recorder.Save(game),
                Load = (at, bytes) =>
                {
                    frame = (int)at;
                    return recorder.Load(bytes, ref game);
                },
            });
            game.Setup.Seed = recorder.Replaying ? 0 : ulong.MaxValue - 1;
            recorder.Input("setup", ref game.Setup);
            for (; frame < 6 && recorder.Begin(frame); frame++)
            {
                var commands = new List<ICommand>();
                if (frame == 1 && !recorder.Replaying)
                {
                    commands.Add(new Move { To = (-1, 0.1f) });
                    commands.Add(new Shout { Text = "hold" });
                }
                recorder.Input("commands", commands);
                commands.ForEach(game.History.Push);
                game.Step(frame, Environment.GetEnvironmentVariable("BUG"), recorder);
                recorder.End();
            }
            if (Environment.GetEnvironmentVariable("REPORT") != null)
            {
                var report = new ReportOptions { Output = "open.zip", Files = new[] { "settings.ini" } };
                Console.WriteLine(Recorder.Report(recorder, report).Kind);
                report.Path = "missing.rtk";
                Console.WriteLine(Recorder.Report(null, report).Message);
            }
            recorder.Close();
            Console.WriteLine("ran {0} frames", frame);
        }
    }
}
