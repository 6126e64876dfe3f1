// libretick for C#. retick.h has the contract of each call; docs/bindings.md has an example.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Retick
{
    /// <summary>A table whose rows are of this struct.</summary>
    public sealed class Table<TRow> where TRow : struct
    {
        internal readonly uint Handle;
        internal readonly TRow[] One = new TRow[1]; // so that a single row needs no allocation
        internal readonly UIntPtr Stride;

        internal Table(uint handle)
        {
            Handle = handle;
            Stride = new UIntPtr((uint)MemoryMarshal.AsBytes(new Span<TRow>(One)).Length);
        }
    }

    /// <summary>Records or replays one run. One thread at a time may call it. Once warm, a frame's
    /// calls make no garbage. After Close or Dispose, calls do nothing.</summary>
    public sealed partial class Recorder : IDisposable
    {
        private const int MostCachedNames = 4096;

        private readonly Options options;
        private readonly Dictionary<string, byte[]> names = new Dictionary<string, byte[]>();
        private GCHandle self;
        private IntPtr handle;

        public Recorder(Options options)
        {
            this.options = options;
            Native.retick_version(); // throws now if the library is missing
            self = GCHandle.Alloc(this);
            using (var pins = new Pins())
            {
                var desc = new Native.Desc
                {
                    Size = Size(Marshal.SizeOf<Native.Desc>()),
                    Program = pins.Text(options.Program),
                    Build = pins.Text(options.Build),
                    Match = pins.Text(options.Match),
                    Peer = pins.Text(options.Peer),
                    Path = pins.Text(options.Path),
                    ReplayPath = pins.Text(options.ReplayPath),
                    Level = (uint)options.Level,
                    Flags = (uint)options.Flags,
                    Every = options.Every,
                    MaxRollback = options.MaxRollback,
                    SnapshotEvery = options.SnapshotEvery,
                    HistoryFrames = options.HistoryFrames,
                    HistoryBytes = options.HistoryBytes,
                };
                SetCallbacks(ref desc);
                handle = Native.retick_open(ref desc);
            }
            Native.retick_language(handle, Native.ToUtf8("C#"));
        }

        public static string Version => Native.FromUtf8(Native.retick_version());

        public bool Replaying => Native.retick_replaying(handle) != 0;

        /// <summary>Lets a game without Capture skip handing over its rows.</summary>
        public bool WantsState => Native.retick_wants_state(handle) != 0;

        /// <summary>The first failure, and its reason.</summary>
        public Result Status(out string message)
        {
            IntPtr text;
            var result = (Result)Native.retick_status(handle, out text);
            message = Native.FromUtf8(text);
            return result;
        }

        /// <summary>Finishes the log, and returns the first failure.</summary>
        public Result Close()
        {
            if (!self.IsAllocated)
            {
                return Result.Ok;
            }
            IntPtr closing = handle;
            handle = IntPtr.Zero;
            var result = (Result)Native.retick_close(closing);
            self.Free();
            ThrowDeferred();
            return result;
        }

        public void Dispose()
        {
            Close();
        }

        /// <summary>For an unhandled exception: writes what is in memory, and stops.</summary>
        public void Crash()
        {
            Native.retick_crash(handle);
        }

        /// <summary>Describes every field of TRow, private ones too. With givenKey, the table has
        /// a key of that name, which each call of Row supplies.</summary>
        /// <exception cref="ArgumentException">TRow has a field that cannot be logged.</exception>
        public Table<TRow> DefineState<TRow>(string name, bool unordered = false,
            string givenKey = null) where TRow : struct
        {
            // The collector moves rows, so a watchpoint could not follow them.
            Native.TableFlags flags = Native.TableFlags.State | Native.TableFlags.Copies;
            flags |= unordered ? Native.TableFlags.Unordered : 0;
            return Define<TRow>(name, flags, givenKey);
        }

        /// <exception cref="ArgumentException">TRow has a field that cannot be logged.</exception>
        public Table<TRow> DefineInput<TRow>(string name) where TRow : struct
        {
            return Define<TRow>(name, Native.TableFlags.Input, null);
        }

        /// <summary>Opens a frame. False once a replay is over, and the game should stop.</summary>
        public bool Begin(long frame)
        {
            bool goesOn = Native.retick_begin(handle, frame) != 0;
            ThrowDeferred();
            return goesOn;
        }

        public void Phase(string name)
        {
            Native.retick_phase(handle, Cached(name));
            ThrowDeferred();
        }

        /// <summary>An ordered event, such as a random draw.</summary>
        public void Trace(string label, long value, [CallerFilePath] string file = "",
            [CallerLineNumber] int line = 0)
        {
            Native.retick_trace(handle, Cached(label), value, Cached(file), line);
            ThrowDeferred();
        }

        public void End()
        {
            Native.retick_end(handle);
            ThrowDeferred();
        }

        /// <summary>Logs the first count rows and returns count. In a replay, overwrites rows with
        /// the logged ones and returns how many there are.</summary>
        public int Input<TRow>(Table<TRow> table, Span<TRow> rows, int count) where TRow : struct
        {
            if (count < 0 || count > rows.Length)
            {
                throw new ArgumentOutOfRangeException(nameof(count));
            }
            UIntPtr result = Native.retick_input(handle, table.Handle,
                ref MemoryMarshal.GetReference(MemoryMarshal.AsBytes(rows)), Size(count),
                Size(rows.Length), table.Stride);
            ThrowDeferred();
            return (int)result.ToUInt32();
        }

        public int Input<TRow>(Table<TRow> table, TRow[] rows, int count) where TRow : struct
        {
            return Input(table, new Span<TRow>(rows), count);
        }

        /// <summary>One row, such as the set-up.</summary>
        public void Input<TRow>(Table<TRow> table, ref TRow row) where TRow : struct
        {
            table.One[0] = row;
            Input(table, table.One, 1);
            row = table.One[0];
        }

        /// <summary>Appends rows to a state table.</summary>
        public void Rows<TRow>(Table<TRow> table, ReadOnlySpan<TRow> rows) where TRow : struct
        {
            Native.retick_rows(handle, table.Handle,
                ref MemoryMarshal.GetReference(MemoryMarshal.AsBytes(rows)), Size(rows.Length),
                table.Stride);
            ThrowDeferred();
        }

        public void Rows<TRow>(Table<TRow> table, TRow[] rows) where TRow : struct
        {
            Rows(table, new ReadOnlySpan<TRow>(rows));
        }

        public void Rows<TRow>(Table<TRow> table, List<TRow> rows) where TRow : struct
        {
            foreach (TRow row in rows)
            {
                table.One[0] = row;
                Rows(table, table.One);
            }
        }

        public void Row<TRow>(Table<TRow> table, TRow row) where TRow : struct
        {
            table.One[0] = row;
            Rows(table, table.One);
        }

        /// <summary>Appends a row to a table with a given key.</summary>
        public void Row<TRow>(Table<TRow> table, ulong key, TRow row) where TRow : struct
        {
            table.One[0] = row;
            Native.retick_row(handle, table.Handle, key,
                ref MemoryMarshal.GetReference(MemoryMarshal.AsBytes(new Span<TRow>(table.One))));
            ThrowDeferred();
        }

        /// <summary>Frames up to this one are final.</summary>
        public void Confirm(long frame)
        {
            Native.retick_confirm(handle, frame);
            ThrowDeferred();
        }

        /// <summary>False if the frame is not sampled, not final yet, or too old.</summary>
        public bool TryGetChecksum(long frame, out ulong checksum)
        {
            checksum = 0;
            return Native.retick_checksum(handle, frame, out checksum) != 0;
        }

        public void PeerChecksum(uint peer, long frame, ulong checksum)
        {
            Native.retick_peer_checksum(handle, peer, frame, checksum);
            ThrowDeferred();
        }

        public void WriteHistory()
        {
            Native.retick_write_history(handle);
            ThrowDeferred();
        }

        private Table<TRow> Define<TRow>(string name, Native.TableFlags flags, string givenKey)
            where TRow : struct
        {
            using (var pins = new Pins())
            {
                Native.Field[] fields = Layout<TRow>.Describe(pins, givenKey);
                uint table = Native.retick_define(handle, Native.ToUtf8(name), flags, fields,
                    Size(fields.Length));
                ThrowDeferred();
                return new Table<TRow>(table);
            }
        }

        private byte[] Cached(string name)
        {
            byte[] bytes;
            if (!names.TryGetValue(name ?? "", out bytes))
            {
                if (names.Count == MostCachedNames)
                {
                    names.Clear();
                }
                names[name ?? ""] = bytes = Native.ToUtf8(name);
            }
            return bytes;
        }

        private static UIntPtr Size(int count)
        {
            return new UIntPtr((uint)count);
        }
    }
}
