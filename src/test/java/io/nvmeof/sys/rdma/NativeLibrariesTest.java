package io.nvmeof.sys.rdma;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class NativeLibrariesTest {
    @Test
    void aMissingLibraryNamesItsPackage() {
        assertThat(NativeLibraries.load("libabsent.so.1", "libabsent1", "libabsent"))
                .hasValue(
                        "Cannot load libabsent.so.1. Install libabsent1 (Debian, Ubuntu) or libabsent (Fedora, RHEL), and restart.");
    }
}
