package io.nvmeof.lab;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A running QEMU, started through {@code lab/guest-run} or {@code lab/node}, with the channel to its agent and its forwarded ports. */
record Machine(
        Process launcher,
        SocketChannel channel,
        Map<Integer, Integer> localPorts,
        List<Integer> reachablePorts,
        Path folder) {
    /** Where the guest finds the {@code reachablePorts} of this machine's loopback. */
    static final String OUTSIDE = "10.0.2.101";

    private static final int REACHABLE_PORTS = 2;

    /** Returns once QEMU runs, which is after any other guest on this machine has stopped. */
    static Machine launch(String command, Path folder, List<Integer> guestPorts)
            throws IOException, InterruptedException {
        Files.createDirectories(folder);
        Map<Integer, Integer> localPorts = new TreeMap<>();
        Iterator<Integer> free =
                FreePorts.find(guestPorts.size() + REACHABLE_PORTS).iterator();
        guestPorts.forEach(port -> localPorts.put(port, free.next()));
        List<Integer> reachable =
                Stream.generate(free::next).limit(REACHABLE_PORTS).toList();

        // The channel gives root in the guest, so it lies in a folder that only this user can enter.
        Path socket = Files.createTempDirectory("nvmeof-lab").resolve("channel");
        try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            server.bind(UnixDomainSocketAddress.of(socket)).configureBlocking(false);
            Process launcher =
                    launcher(command, folder, socket, localPorts, reachable).start();
            SocketChannel channel;
            while ((channel = server.accept()) == null) {
                if (launcher.waitFor(100, TimeUnit.MILLISECONDS)) {
                    throw new IOException("The guest did not start:\n" + LocalFiles.read(console(folder)));
                }
            }
            return new Machine(launcher, channel, localPorts, reachable, folder);
        } finally {
            Files.deleteIfExists(socket);
            Files.delete(socket.getParent());
        }
    }

    private static ProcessBuilder launcher(
            String command, Path folder, Path socket, Map<Integer, Integer> localPorts, List<Integer> reachable) {
        ProcessBuilder builder = new ProcessBuilder(command, "lab/agent")
                .redirectErrorStream(true)
                .redirectOutput(console(folder).toFile());
        Map<String, String> settings = builder.environment();
        settings.put("LAB_OUT", folder.toString());
        settings.put("LAB_CHANNEL", socket.toString());
        settings.put("LAB_TIMEOUT", "0");
        settings.put(
                "LAB_REACH",
                reachable.stream()
                        .map(port -> OUTSIDE + ":" + port + "=" + port)
                        .collect(Collectors.joining(" ")));
        settings.put(
                "LAB_FORWARD",
                localPorts.entrySet().stream()
                        .map(pair -> pair.getValue() + ":" + pair.getKey())
                        .collect(Collectors.joining(" ")));
        return builder;
    }

    private static Path console(Path folder) {
        return folder.resolve("console.log");
    }

    String console() {
        return LocalFiles.read(console(folder));
    }

    void stop() {
        try {
            channel.close();
            if (!launcher.waitFor(10, TimeUnit.SECONDS)) {
                kill();
            }
        } catch (IOException e) {
            kill();
        } catch (InterruptedException e) {
            kill();
            Thread.currentThread().interrupt();
        }
    }

    private void kill() {
        launcher.descendants().forEach(ProcessHandle::destroyForcibly);
    }
}
