package io.nvmeof.sys.rdma;

import io.nvmeof.bindings.LibcH;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.util.Optional;

/** Checks, before any binding is touched, that this machine can run them. */
public final class NativeLibraries {
    private NativeLibraries() {}

    /** @throws IllegalStateException with a message for the operator */
    public static void requirePlatform() {
        String platform = System.getProperty("os.name") + " " + System.getProperty("os.arch");
        if (!platform.equals("Linux amd64")) {
            throw new IllegalStateException("The native bindings are made for Linux on x86-64, not for " + platform);
        }
    }

    /** Returns what is missing, as a message for the operator, or nothing if the libraries of RDMA are loaded. */
    public static Optional<String> loadRdma() {
        allowFreeingAfterDeviceLoss();
        return load("libibverbs.so.1", "libibverbs1 and ibverbs-providers", "libibverbs")
                .or(() -> load("librdmacm.so.1", "librdmacm1", "librdmacm"));
    }

    /** Unless this is set before its first use, libibverbs keeps the memory of an object whose device has been reset. */
    private static void allowFreeingAfterDeviceLoss() {
        try (Arena arena = Arena.ofConfined()) {
            LibcH.setenv(arena.allocateFrom("RDMAV_ALLOW_DISASSOC_DESTROY"), arena.allocateFrom("1"), 0);
        }
    }

    static Optional<String> load(String soname, String debianPackages, String redHatPackage) {
        try {
            SymbolLookup.libraryLookup(soname, Arena.global());
            return Optional.empty();
        } catch (IllegalArgumentException missing) {
            return Optional.of("Cannot load %s. Install %s (Debian, Ubuntu) or %s (Fedora, RHEL), and restart."
                    .formatted(soname, debianPackages, redHatPackage));
        }
    }
}
