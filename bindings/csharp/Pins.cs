// Holds arrays still for the length of one native call.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Retick
{
    internal sealed class Pins : IDisposable
    {
        private readonly List<GCHandle> handles = new List<GCHandle>();

        public IntPtr Pin(Array array)
        {
            GCHandle handle = GCHandle.Alloc(array, GCHandleType.Pinned);
            handles.Add(handle);
            return handle.AddrOfPinnedObject();
        }

        public IntPtr Text(string text)
        {
            return text == null ? IntPtr.Zero : Pin(Native.ToUtf8(text));
        }

        public void Dispose()
        {
            foreach (GCHandle handle in handles)
            {
                handle.Free();
            }
            handles.Clear();
        }
    }
}
