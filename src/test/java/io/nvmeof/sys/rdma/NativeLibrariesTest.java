package io.nvmeof.sys.rdma;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class NativeLibrariesTest {
    @Test
    void aMissingLibraryNamesItsPackage() {
        assertThatThrownBy(() -> NativeLibraries.require("libabsent.so.1", "libabsent1", "libabsent"))
                .hasMessage(
                        "Cannot load libabsent.so.1. Install libabsent1 (Debian, Ubuntu) or libabsent (Fedora, RHEL).");
    }
}
