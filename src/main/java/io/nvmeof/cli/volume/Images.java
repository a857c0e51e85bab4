package io.nvmeof.cli.volume;

import io.nvmeof.cli.client.Client;
import io.nvmeof.cli.client.Failure;
import io.nvmeof.cli.client.Node;
import io.nvmeof.cli.command.Task;
import io.nvmeof.cli.output.ProgressBar;
import io.nvmeof.cli.output.Terminal;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** The long work on one target's volumes: its own copies, and uploads. */
public record Images(Client api, Terminal terminal) {
    /** The label of a volume that a command has made and not filled yet. The same command may go on with it, and no other uses it. */
    public static final String UNFINISHED = "nvmeof.io/unfinished";

    private static final String RESTORE = "restore";
    private static final Duration POLL = Duration.ofMillis(500);

    /** Each part gets an answer, so a refusal is heard at once, and a broken connection costs one part. */
    private static final int PART_BYTES = 8 << 20;

    private static final int ATTEMPTS = 5;

    static Images of(Task task) {
        return new Images(task.api(), task.terminal());
    }

    /** Waits for the copy that {@code reply} has begun, and returns the image. */
    Node awaitReady(ImageName image, Node reply) {
        Node now = reply;
        try (ProgressBar bar = terminal.progress("Copying " + image)) {
            while (now.text("status", "state").equals("copying")) {
                bar.show(
                        now.number("status", "progress", "copiedBytes"),
                        now.number("status", "progress", "totalBytes"));
                Task.sleep(POLL);
                now = api.get(image.path());
            }
        }
        if (!now.text("status", "state").equals("ready")) {
            throw new Failure(
                    Failure.Exit.FAILED,
                    image + " is " + now.text("status", "state") + ": " + now.text("status", "reason"));
        }
        return now;
    }

    /** Refuses a name that is taken, unless its copy has failed or is still under way. */
    Node copy(ImageName image, Node spec) {
        try {
            return awaitReady(image, api.create(image.path(), spec));
        } catch (Failure e) {
            throw e.status() == 412 ? Failure.refused(image + " exists already") : e;
        }
    }

    /** Returns the volume, unless a command has left it without its present data. One that hosts are served has that. */
    static Node requireFinished(Node volume) {
        if (MoveClaim.on(volume).filter(MoveClaim::done).isPresent()) {
            throw Failure.refused(
                    volume.text("name") + " has moved, and its data here is out of date; repeat the move to finish it");
        } else if (volume.at("labels", UNFINISHED).exists()
                && volume.list("status", "usedBy").stream().noneMatch(user -> user.is("enabled"))) {
            throw Failure.refused("the " + volume.text("labels", UNFINISHED) + " that made " + volume.text("name")
                    + " has not finished; repeat it");
        }
        return volume;
    }

    static boolean awaitsRestore(Node volume) {
        return volume.text("labels", UNFINISHED).equals(RESTORE);
    }

    static Node unfinished(Node spec, String work) {
        return spec.with("labels", spec.at("labels").with(UNFINISHED, work));
    }

    Node finish(ImageName volume) {
        Node now = api.get(volume.path());
        return now.at("labels", UNFINISHED).exists()
                ? api.edit(
                                volume.path(),
                                old -> old.with("labels", old.at("labels").without(UNFINISHED)))
                        .object()
                : now;
    }

    /** Gives a volume the data of a file, and makes it first unless it is {@code present}. */
    Node restore(ImageName volume, Node present, ImageFile file, NewVolume options) {
        long bytes = file.diskBytes(options.blockSize);
        if (!present.exists()) {
            api.create(
                    volume.path(),
                    unfinished(options.size == null ? options.spec().with("size", bytes) : options.spec(), RESTORE));
        }
        try (InputStream in = Files.newInputStream(file.path())) {
            upload(volume, new Client.Download(in, file.length()), file.format(options.raw), Map.of());
        } catch (IOException e) {
            throw Failure.ofFile("read", file.path(), e);
        } catch (Failure e) {
            // The file is not what it should be, so there is nothing to go on with.
            if (!present.exists() && e.exit() == Failure.Exit.USAGE) {
                api.delete(volume.path());
            }
            throw e;
        }
        return finish(volume);
    }

    /** @throws IOException if the source fails */
    void upload(ImageName volume, Client.Download source, String query, Map<String, String> conditions)
            throws IOException {
        byte[] buffer = new byte[(int) Math.min(PART_BYTES, source.length())];
        try (ProgressBar bar = terminal.progress("Sending " + volume)) {
            for (long sent = 0; sent < source.length(); ) {
                bar.show(sent, source.length());
                int bytes = (int) Math.min(buffer.length, source.length() - sent);
                if (source.bytes().readNBytes(buffer, 0, bytes) < bytes) {
                    throw new EOFException("the data has ended early");
                }
                String range = "bytes " + sent + "-" + (sent + bytes - 1) + "/" + source.length();
                Map<String, String> headers = new HashMap<>(conditions);
                headers.putAll(Map.of("Content-Type", "application/octet-stream", "Content-Range", range));
                sendPart(
                        volume.path() + "/data" + query,
                        headers,
                        bytes == buffer.length ? buffer : Arrays.copyOf(buffer, bytes));
                sent += bytes;
            }
        }
    }

    private void sendPart(String path, Map<String, String> headers, byte[] part) {
        for (int attempt = 1; ; attempt++) {
            try {
                api.send("PUT", path, headers, part);
                return;
            } catch (Failure e) {
                if (e.exit() != Failure.Exit.UNAVAILABLE || attempt == ATTEMPTS) {
                    throw e;
                }
                Task.sleep(POLL.multipliedBy(attempt));
            }
        }
    }
}
