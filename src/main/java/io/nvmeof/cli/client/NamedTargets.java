package io.nvmeof.cli.client;

import static java.util.Objects.requireNonNull;

import jakarta.json.JsonException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The targets that a user has named, with their tokens, in a file that only that user can read. */
public record NamedTargets(Path file) {
    private static final int VERSION = 1;

    public static NamedTargets ofUser(Map<String, String> environment) {
        String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
        String folder = environment.getOrDefault("XDG_CONFIG_HOME", "");
        return new NamedTargets(
                (folder.isEmpty() ? Path.of(home, ".config") : Path.of(folder)).resolve("nvmeof/targets.json"));
    }

    public List<String> names() {
        return load().names().stream().sorted().toList();
    }

    public Endpoint get(String name) {
        Node target = load().at(name);
        if (!target.exists()) {
            throw new Failure(
                    Failure.Exit.NOT_FOUND,
                    "there is no target '" + name + "'; name it with: nvmeof target add NAME URL --token-file FILE");
        }
        return new Endpoint(
                target.text("url"),
                target.text("token"),
                target.at("caFile").exists() ? Path.of(target.text("caFile")) : null);
    }

    /** @param endpoint null to forget the name */
    public void set(String name, @Nullable Endpoint endpoint) {
        Node target = endpoint == null
                ? Node.NOTHING
                : Node.object()
                        .with("url", endpoint.url())
                        .with("token", endpoint.token())
                        .with(
                                "caFile",
                                endpoint.caFile() == null
                                        ? null
                                        : endpoint.caFile().toAbsolutePath().toString());
        try {
            Files.createDirectories(requireNonNull(file.getParent()));
            try (FileChannel lock = FileChannel.open(
                            Path.of(file + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                    WholeFile out = new WholeFile(file)) {
                var _ = lock.lock();
                Node all = Node.object().with("version", VERSION).with("targets", load().with(name, target));
                Channels.newOutputStream(out.channel()).write((all.json() + "\n").getBytes(StandardCharsets.UTF_8));
                out.commit();
            }
        } catch (IOException e) {
            throw Failure.ofFile("write", file, e);
        }
    }

    private Node load() {
        try (InputStream in = Files.newInputStream(file)) {
            Node stored = Node.read(in);
            if (stored.number("version") != VERSION) {
                throw new Failure(Failure.Exit.FAILED, file + " is from a newer release, or is not a list of targets");
            }
            return stored.at("targets");
        } catch (NoSuchFileException none) {
            return Node.object();
        } catch (IOException e) {
            throw Failure.ofFile("read", file, e);
        } catch (JsonException e) {
            // The parser's message may quote a token.
            throw new Failure(Failure.Exit.FAILED, file + " is damaged; delete it, and add the targets again");
        }
    }
}
