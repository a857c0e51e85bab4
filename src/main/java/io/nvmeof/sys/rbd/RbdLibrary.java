package io.nvmeof.sys.rbd;

import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeException;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;

/** Loads Ceph's libraries. No other class of this package may be touched before that has worked. */
public final class RbdLibrary {
    private RbdLibrary() {}

    public static void load() throws NativeException {
        try {
            SymbolLookup.libraryLookup("librbd.so.1", Arena.global());
        } catch (IllegalArgumentException missing) {
            throw new NativeException("cannot load librbd.so.1; install librbd1, of Ceph 16 or later", Errno.ENOSYS);
        }
    }
}
