package io.nvmeof.bench;

import io.nvmeof.bench.StoreRuns.Workload;
import io.nvmeof.ceph.CephClients;
import io.nvmeof.config.Folders;
import io.nvmeof.config.PoolConfig;
import io.nvmeof.lab.LocalCeph;
import io.nvmeof.reactor.Reactors;
import io.nvmeof.storage.RbdStore;
import io.nvmeof.storage.Storage;
import io.nvmeof.sys.rbd.RbdImage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** One reactor on an image of the lab's Ceph, in turns with fio's rbd engine on the same image. Takes a folder to work in. */
public final class RbdBenchmark {
    private RbdBenchmark() {}

    public static void main(String[] arguments) throws Exception {
        Path folder = Files.createTempDirectory(Path.of(arguments[0]), "ceph");
        try (LocalCeph ceph = new LocalCeph(folder);
                Reactors reactors = StoreRuns.startReactor();
                Storage storage = Storage.start(reactors, StoreRuns.EVENTS);
                CephClients.Client client = new CephClients()
                        .hold(new PoolConfig.Ceph(List.of(ceph.monitor()), "rbd", "nvmeof", ceph.key()))) {
            client.rados().create("image", StoreRuns.BYTES);
            fio(ceph, "--rw=write", "--bs=4m", "--iodepth=4");
            System.out.println("| Workload | fio IOPS | Our IOPS | Ratio | Range |\n|---|--:|--:|--:|--:|");
            for (Workload workload : StoreRuns.WORKLOADS) {
                System.out.println(StoreRuns.compare(workload, () -> fio(ceph, StoreRuns.optionsFor(workload)), () -> {
                    RbdImage image = client.rados().open("image");
                    image.lock();
                    try (RbdStore store = storage.rbd().open(image, RbdStore.Turn.LEASED, () -> {})) {
                        return StoreRuns.run(reactors, store, workload);
                    }
                }));
            }
        } finally {
            Folders.delete(folder);
        }
    }

    /** With direct I/O, fio turns librbd's cache off, as the target does. */
    private static double fio(LocalCeph ceph, Object... options) {
        return StoreRuns.fio(
                Map.of("CEPH_CONF", ceph.configFile()),
                "--ioengine=rbd",
                "--pool=rbd",
                "--rbdname=image",
                List.of(options));
    }
}
