package io.nvmeof.config.store;

import static io.nvmeof.config.field.ConfigException.conflict;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.nvmeof.config.Identifiers;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.field.IoErrors;
import io.nvmeof.reservation.ReservationState;
import io.nvmeof.reservation.ReservationType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps persistent reservations, in one {@link SealedJson} file for each namespace that has any. */
public final class ReservationFiles {
    private static final int VERSION = 1;
    private static final String SUFFIX = ".json";

    public record Stored(int version, Content reservations, String crc32c) {}

    /**
     * The namespace is named for whoever reads the file.
     *
     * @param type the code that NVMe gives it; 0 for no reservation
     */
    public record Content(
            String nqn,
            int nsid,
            int generation,
            List<Registrant> registrants,
            int type,
            @Nullable UUID holder) {}

    /** @param key 16 hexadecimal digits */
    public record Registrant(UUID hostId, String key) {}

    private final StateFolder state;
    private final Path folder;

    public ReservationFiles(StateFolder state) {
        this.state = state;
        folder = state.file(StateFolder.RESERVATIONS);
    }

    /** Named by all that identifies the disk, so that no other disk inherits a file that a crash left behind. */
    public Path fileOf(NamespaceKey key, Identifiers ids) {
        String identity =
                String.join("\n", key.nqn(), Integer.toString(key.nsid()), ids.uuid(), ids.nguid(), ids.eui64());
        return folder.resolve(UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)) + SUFFIX);
    }

    public Set<Path> list() {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().endsWith(SUFFIX)).collect(Collectors.toSet());
        } catch (NoSuchFileException e) {
            return Set.of();
        } catch (IOException e) {
            throw conflict("cannot read " + folder + ": " + IoErrors.reason(e));
        }
    }

    /** Refuses a file that is damaged or newer. */
    public ReservationState load(Path file) {
        String remedy = "restore it and restart, or delete it to serve the namespace with no reservation";
        Content content = SealedJson.read(file, VERSION, Stored.class, remedy)
                .orElseThrow(() -> conflict("the stored file " + file + " has gone; " + remedy))
                .reservations();
        try {
            Map<UUID, Long> keys = new LinkedHashMap<>();
            content.registrants().forEach(host -> keys.put(host.hostId(), HexFormat.fromHexDigitsToLong(host.key())));
            ReservationType type = content.type() == 0
                    ? null
                    : ReservationType.withCode(content.type()).orElseThrow();
            return new ReservationState(content.generation(), keys, type, content.holder(), true);
        } catch (IllegalArgumentException | NoSuchElementException e) {
            throw conflict("the stored file " + file + " is damaged: it holds no valid reservation; " + remedy);
        }
    }

    /** Returns once the state is durable. */
    public void save(Path file, NamespaceKey key, ReservationState reservations) throws IOException {
        List<Registrant> registrants = reservations.keys().entrySet().stream()
                .map(host -> new Registrant(host.getKey(), HexFormat.of().toHexDigits(host.getValue())))
                .toList();
        int type = reservations.type() == null ? 0 : reservations.type().code();
        Content content =
                new Content(key.nqn(), key.nsid(), reservations.generation(), registrants, type, reservations.holder());
        if (!Files.isDirectory(folder)) {
            Files.createDirectory(folder);
            StateFolder.sync(folder.resolve(".."));
        }
        state.replace(
                file, new SealedJson(VERSION).field("reservations", content).sealed());
    }

    /** Returns once the file is durably gone. */
    public void delete(Path file) throws IOException {
        if (Files.deleteIfExists(file)) {
            StateFolder.sync(folder);
        }
    }
}
