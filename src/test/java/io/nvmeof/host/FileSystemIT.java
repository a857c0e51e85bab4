package io.nvmeof.host;

import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Disks;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Provider;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real file systems on an exported file. */
class FileSystemIT extends CleanRun {
    private static final String FILES = Disks.VOLUMES + "/files";

    @BeforeAll
    void makeFiles() {
        guest.run("""
                mkdir -p %1$s/small
                head -c 600000 /dev/urandom | split --bytes=3001 - %1$s/small/
                head -c 6000001 /dev/urandom >%1$s/large
                """, FILES);
    }

    @ParameterizedTest
    @CsvSource({"ext4, 32MiB, e2fsck -fn, SOFT_ROCE", "xfs, 300MiB, xfs_repair -n, SOFT_IWARP"})
    void survivesACopyAnUnmountAndACheck(String type, String size, String check, Provider provider) {
        String nqn = "nqn.2026-01.io.nvmeof:" + type;
        Link link = fabrics.add(provider);
        Backend backend = Backend.newFile(type, size);
        api.listen("any", "0.0.0.0", Connect.PORT);
        api.export(nqn, backend);

        try (Controller controller = host.connect(link.address(), nqn)) {
            String disk = controller.disk(1);
            guest.run("mkfs -t %s -q %s", type, disk);
            guest.run("cp -r %1$s %2$s; umount %2$s", FILES, disks.mount(disk));

            guest.run("%s %s", List.of(check.split(" ")), disk);
            guest.run("diff -r %1$s %2$s/files; umount %2$s", FILES, disks.mount(disk));
            guest.run("dd if=%s bs=4M iflag=direct | cmp - %s", disk, backend.path());
        }
    }
}
