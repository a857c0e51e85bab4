package io.nvmeof.pool;

import static io.nvmeof.pool.VolumeNode.MIB;

import io.nvmeof.config.Folders;
import io.nvmeof.config.format.Sizes;
import io.nvmeof.drive.Futures;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostQueue;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Jvm;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.Program;
import io.nvmeof.lab.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.DoubleSupplier;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The pause of a snapshot on XFS, a backup beside {@code cp}, and a volume beside a file. Takes a folder to work in, and needs root. */
public final class VolumeBenchmark {
    private static final int PAIRS = 7;
    private static final long GIB = 1L << 30;
    private static final int DEPTH = 16;

    private VolumeBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        Path folder =
                Files.createTempDirectory(Path.of(arguments[0]), "volumes").toRealPath();
        Path xfs = Files.createDirectory(folder.resolve("xfs"));
        shell(
                "truncate -s 200G %1$s.img; mkfs.xfs -q -l size=64m %1$s.img; device=$(losetup --find --show --direct-io=on %1$s.img); mount $device %1$s; losetup -d $device",
                xfs);
        try (VolumeNode node = new VolumeNode(
                new LocalService(folder, Jvm.LAUNCHER).with("NVMEOF_STORAGE_ROOTS", folder.toString()))) {
            backup(node, folder);
            besideAFile(node, folder);
            node.put("/pools/xfs", "{'path': '" + xfs + "'}");
            pause(node);
        } finally {
            shell("umount %s", xfs);
            Folders.delete(folder);
        }
    }

    /** Returns the seconds that it took. */
    private static double shell(String script, Object... arguments) {
        long began = System.nanoTime();
        Program.start(Map.of(), "bash", "-ec", Shell.format(script, arguments))
                .await(Duration.ofMinutes(10))
                .orThrow();
        return (System.nanoTime() - began) / 1e9;
    }

    /** Writes so much, and then leaves a hole of that much, from end to end. */
    private static void fill(String file, String data, String hole, long bytes) {
        shell(
                "fio --name=fill --filename=%s --ioengine=libaio --iodepth=32 --direct=1 --fallocate=none --rw=write:%s --bs=%s --size=%s --zonemode=none --end_fsync=1 --io_size=%s --refill_buffers",
                file,
                hole,
                data,
                bytes,
                bytes / (Sizes.bytes("", data) + Sizes.bytes("", hole)) * Sizes.bytes("", data));
    }

    private static void backup(VolumeNode node, Path folder) {
        String file = node.put("/volumes/source", "{'size': '8GiB'}")
                .at("/status/path")
                .asText();
        fill(file, "16M", "48M", 8 * GIB);
        Path copy = folder.resolve("copy");
        String cold = "rm -f %1$s; dd if=%2$s iflag=nocache count=0 status=none; sync";
        compare(
                "A backup of 2 GiB in 8 GiB, in MiB/s: `cp`, the API",
                () -> {
                    shell(cold, copy, file);
                    return 2048 / shell("cp --sparse=always --reflink=never %2$s %1$s; sync %1$s", copy, file);
                },
                () -> {
                    shell(cold, copy, file);
                    return 2048
                            / shell(
                                    "curl -sf -H %2$s -o %1$s %3$s; sync %1$s",
                                    copy,
                                    "Authorization: Bearer " + LocalService.TOKEN,
                                    node.service.address() + "/api/v1/volumes/source/data?format=tar");
                });
        shell("rm %s", copy);
    }

    private static void besideAFile(VolumeNode node, Path folder) {
        String volume =
                node.put("/volumes/fast", "{'size': '1GiB'}").at("/status/path").asText();
        node.export("both", "fast");
        node.service
                .api()
                .put(
                        "/subsystems/both/namespaces/2",
                        Map.of(
                                "backend",
                                new Backend("file", folder.resolve("plain").toString(), "1GiB")));
        for (String file : List.of(volume, folder.resolve("plain").toString())) {
            shell("dd if=/dev/urandom of=%s bs=1M count=1024 conv=notrunc oflag=direct status=none", file);
        }
        try (HostController host = node.connect("both")) {
            byte[] block = VolumeNode.content(4096, 1);
            compare(
                    "4 KiB random read, IOPS: a file, a volume",
                    () -> iops(host.io(), at -> Cmd.read(2, at, 4096)),
                    () -> iops(host.io(), at -> Cmd.read(1, at, 4096)));
            compare(
                    "4 KiB random write, IOPS: a file, a volume",
                    () -> iops(host.io(), at -> Cmd.write(2, at, block).inCapsule()),
                    () -> iops(host.io(), at -> Cmd.write(1, at, block).inCapsule()));
        }
    }

    private static double iops(HostQueue io, LongFunction<Cmd> command) {
        Random random = new Random();
        Deque<Integer> inFlight = new ArrayDeque<>();
        int done = 0;
        for (long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(1); System.nanoTime() < end; done++) {
            while (inFlight.size() < DEPTH) {
                inFlight.add(io.submit(command.apply(random.nextLong(GIB / 4096) * 8)));
            }
            io.await(inFlight.remove());
        }
        inFlight.forEach(io::await);
        return done;
    }

    private static void compare(String what, DoubleSupplier first, DoubleSupplier second) {
        var _ = first.getAsDouble();
        var _ = second.getAsDouble();
        double[] firsts = new double[PAIRS];
        double[] seconds = new double[PAIRS];
        for (int turn = 0; turn < 2 * PAIRS; turn++) {
            boolean isFirst = turn % 4 == 0 || turn % 4 == 3;
            (isFirst ? firsts : seconds)[turn / 2] = (isFirst ? first : second).getAsDouble();
        }
        double[] ratios = IntStream.range(0, PAIRS)
                .mapToDouble(pair -> seconds[pair] / firsts[pair])
                .toArray();
        Stream.of(firsts, seconds, ratios).forEach(Arrays::sort);
        System.out.printf(
                Locale.ROOT,
                "| %s | %.0f | %.0f | **%.2f** | %.2f–%.2f |%n",
                what,
                firsts[PAIRS / 2],
                seconds[PAIRS / 2],
                ratios[PAIRS / 2],
                ratios[0],
                ratios[PAIRS - 1]);
    }

    /** What a clone costs goes by a file's extents, and not by the bytes in them. */
    private static void pause(VolumeNode node) {
        String file = node.put("/volumes/large", "{'pool': 'xfs', 'size': '100GiB'}")
                .at("/status/path")
                .asText();
        fill(file, "16K", "1008K", 100 * GIB);
        node.export("large", "large");
        System.out.println("\n" + Program.run("filefrag", file).orThrow().out()
                + "| While | Seconds | Writes | p99 ms | Longest ms |\n|---|--:|--:|--:|--:|");
        try (HostController host = node.connect("large")) {
            for (int round = 0; round < 5; round++) {
                String path = "/volumes/large/snapshots/s" + round;
                timeWrites(host.io(), "nothing", () -> LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(3)));
                timeWrites(host.io(), "a snapshot", () -> node.copy("PUT", path, "{}"));
            }
        }
    }

    private static void timeWrites(HostQueue io, String what, Runnable meanwhile) {
        Random random = new Random();
        byte[] block = VolumeNode.content(4096, 1);
        List<Double> millis = new ArrayList<>();
        long began = System.nanoTime();
        for (CompletableFuture<Void> work = CompletableFuture.runAsync(meanwhile);
                work.state() != Future.State.SUCCESS; ) {
            Futures.rethrow(work);
            long sent = System.nanoTime();
            io.ok(Cmd.write(1, random.nextLong(100 * GIB / MIB) * (MIB / 512), block)
                    .inCapsule());
            millis.add((System.nanoTime() - sent) / 1e6);
        }
        Collections.sort(millis);
        System.out.printf(
                Locale.ROOT,
                "| %s | %.1f | %d | %.1f | %.1f |%n",
                what,
                (System.nanoTime() - began) / 1e9,
                millis.size(),
                millis.get(millis.size() * 99 / 100),
                millis.getLast());
    }
}
