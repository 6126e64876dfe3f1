// The recorder's calls for nested values. The generator adds State, Input, Save and Load for each
// type marked [RetickDescribe], as extension methods that call these.
using System;
using System.Collections.Generic;
using System.ComponentModel;
using System.Runtime.InteropServices;

namespace Retick
{
    public sealed partial class Recorder
    {
        private const uint AllValues = 1;

        private readonly Tree tree = new Tree();

        [EditorBrowsable(EditorBrowsableState.Never)]
        public void PutState<T>(string name, T value, Writer<T> write)
        {
            if (BeginTree(Native.retick_state_begin(handle, Cached(name))))
            {
                Put(value, write);
                EndTree();
            }
        }

        [EditorBrowsable(EditorBrowsableState.Never)]
        public void ExchangeInput<T>(string name, ref T value, Writer<T> write, Reader<T> read)
        {
            if (!BeginTree(Native.retick_input_begin(handle, Cached(name))))
            {
                return;
            }
            if (tree.IsReading)
            {
                GetOnly(ref value, read);
            }
            else if (value != null)
            {
                Put(value, write);
            }
            EndTree();
        }

        [EditorBrowsable(EditorBrowsableState.Never)]
        public void ExchangeInputs<T>(string name, List<T> list, Writer<T> write, Reader<T> read)
        {
            if (!BeginTree(Native.retick_input_begin(handle, Cached(name))))
            {
                return;
            }
            try
            {
                if (tree.IsReading)
                {
                    list.Clear();
                    for (uint item = AllValues + 1; item < tree.Get(AllValues).Next; item = tree.Get(item).Next)
                    {
                        list.Add(tree.GetWhole(item, default(T), read));
                    }
                }
                for (int i = 0; !tree.IsReading && i < list.Count; i++)
                {
                    tree.PutWhole(list[i], write);
                }
            }
            catch (Exception exception)
            {
                Fail(exception);
            }
            EndTree();
        }

        /// <summary>Returns what Options.Save should: the value is in the snapshot already.</summary>
        [EditorBrowsable(EditorBrowsableState.Never)]
        public byte[] PutSnapshot<T>(T value, Writer<T> write)
        {
            if (!BeginTree(Native.retick_save_begin(handle)))
            {
                return null;
            }
            Put(value, write);
            return EndTree() ? Array.Empty<byte>() : null;
        }

        [EditorBrowsable(EditorBrowsableState.Never)]
        public bool GetSnapshot<T>(byte[] bytes, ref T value, Reader<T> read)
        {
            GCHandle pin = GCHandle.Alloc(bytes, GCHandleType.Pinned);
            try
            {
                if (!BeginTree(Native.retick_load_begin(handle, pin.AddrOfPinnedObject(), Size(bytes.Length))))
                {
                    return false;
                }
                GetOnly(ref value, read);
                return EndTree();
            }
            finally
            {
                pin.Free();
            }
        }

        private bool BeginTree(IntPtr opened)
        {
            if (opened == IntPtr.Zero)
            {
                ThrowDeferred();
                return false;
            }
            tree.Begin(opened);
            return true;
        }

        private bool EndTree()
        {
            bool ended = tree.End();
            ThrowDeferred();
            return ended;
        }

        private void Put<T>(T value, Writer<T> write)
        {
            try
            {
                tree.PutWhole(value, write);
            }
            catch (Exception exception)
            {
                Fail(exception);
            }
        }

        // An input that was cut from the log is item 0, which reads as zero or null.
        private void GetOnly<T>(ref T value, Reader<T> read)
        {
            try
            {
                uint count = tree.Get(AllValues).Count;
                if (count > 1)
                {
                    throw tree.Fail("the log has a list of values, and the program takes one");
                }
                value = tree.GetWhole(count == 1 ? AllValues + 1 : 0, value, read);
            }
            catch (Exception exception)
            {
                Fail(exception);
            }
        }

        // The recorder stops, since what it has of this frame is not the whole.
        private void Fail(Exception exception)
        {
            if (!(exception is StoppedException))
            {
                Native.retick_fail(handle, Native.ToUtf8(exception.GetType().Name + " was thrown: " + exception.Message));
            }
        }
    }
}
