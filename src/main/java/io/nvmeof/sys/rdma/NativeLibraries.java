package io.nvmeof.sys.rdma;

import io.nvmeof.bindings.LibcH;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;

/** Checks, before any binding is touched, that this machine can run them. */
public final class NativeLibraries {
    private NativeLibraries() {}

    /** @throws IllegalStateException with a message for the operator */
    public static void require() {
        String platform = System.getProperty("os.name") + " " + System.getProperty("os.arch");
        if (!platform.equals("Linux amd64")) {
            throw new IllegalStateException("The native bindings are made for Linux on x86-64, not for " + platform);
        }
        require("libibverbs.so.1", "libibverbs1 and ibverbs-providers", "libibverbs");
        require("librdmacm.so.1", "librdmacm1", "librdmacm");
        allowFreeingAfterDeviceLoss();
    }

    /** Unless this is set before its first use, libibverbs keeps the memory of an object whose device has been reset. */
    private static void allowFreeingAfterDeviceLoss() {
        try (Arena arena = Arena.ofConfined()) {
            LibcH.setenv(arena.allocateFrom("RDMAV_ALLOW_DISASSOC_DESTROY"), arena.allocateFrom("1"), 0);
        }
    }

    static void require(String soname, String debianPackages, String redHatPackage) {
        try {
            SymbolLookup.libraryLookup(soname, Arena.global());
        } catch (IllegalArgumentException missing) {
            throw new IllegalStateException(
                    "Cannot load %s. Install %s (Debian, Ubuntu) or %s (Fedora, RHEL)."
                            .formatted(soname, debianPackages, redHatPackage),
                    missing);
        }
    }
}
