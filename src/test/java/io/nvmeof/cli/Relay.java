package io.nvmeof.cli;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;

/** Passes HTTP on to a target on loopback, and holds back the requests that start in a certain way until it is released. */
final class Relay implements AutoCloseable {
    private final ServerSocket server = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
    private final CompletableFuture<Void> released = new CompletableFuture<>();
    private final URI target;
    private final String heldStart;
    private volatile boolean holding;

    Relay(URI target, String heldStart) throws IOException {
        this.target = target;
        this.heldStart = heldStart;
        Thread.startVirtualThread(this::accept);
    }

    URI address() {
        return URI.create("http://127.0.0.1:" + server.getLocalPort());
    }

    boolean isHolding() {
        return holding;
    }

    void release() {
        released.complete(null);
    }

    private void accept() {
        try {
            while (true) {
                Socket client = server.accept();
                Socket onward = new Socket(InetAddress.getLoopbackAddress(), target.getPort());
                Thread.startVirtualThread(() -> pass(client, onward));
                Thread.startVirtualThread(() -> pass(onward, client));
            }
        } catch (IOException closed) {
            // The test has ended.
        }
    }

    private void pass(Socket from, Socket to) {
        byte[] buffer = new byte[64 << 10];
        try (from;
                to) {
            for (int bytes; (bytes = from.getInputStream().read(buffer)) > 0; ) {
                if (new String(buffer, 0, bytes, StandardCharsets.ISO_8859_1).startsWith(heldStart)) {
                    holding = true;
                    released.join();
                }
                to.getOutputStream().write(buffer, 0, bytes);
            }
        } catch (IOException ended) {
            // Either side may close first.
        }
    }

    @Override
    public void close() throws IOException {
        release();
        server.close();
    }
}
