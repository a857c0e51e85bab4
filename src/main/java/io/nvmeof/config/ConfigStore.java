package io.nvmeof.config;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.zip.CRC32C;

/**
 * Keeps the configuration in one JSON file, which starts with its format's version and ends with a checksum of all that
 * comes before. One thread at a time may use it.
 */
public final class ConfigStore {
    private static final int VERSION = 1;
    private static final String TRAILER = "\"crc32c\":\"%08x\"}\n";
    private static final int TRAILER_BYTES = TRAILER.formatted(0).length();
    private static final JsonMapper MAPPER = new JsonMapper();

    /** The file's content. */
    public record Stored(
            int version, List<ListenerConfig> listeners, List<SubsystemConfig> subsystems, String crc32c) {}

    private final StateFolder folder;

    /** The JSON of each subsystem as last saved, so that a small change to a large configuration encodes little. */
    private IdentityHashMap<SubsystemConfig, byte[]> encoded = new IdentityHashMap<>();

    public ConfigStore(StateFolder folder) {
        this.folder = folder;
    }

    /** Returns the stored configuration, or nothing if none was ever saved. Refuses one that is damaged or newer. */
    public Optional<Configuration> load() {
        if (Files.notExists(folder.configFile(), LinkOption.NOFOLLOW_LINKS)) {
            return Optional.empty();
        }
        try {
            byte[] bytes = Files.readAllBytes(folder.configFile());
            checkVersion(bytes);
            checkSum(bytes);
            Stored stored = MAPPER.readValue(bytes, Stored.class);
            SortedMap<String, ListenerConfig> listeners = new TreeMap<>();
            SortedMap<String, SubsystemConfig> subsystems = new TreeMap<>();
            stored.listeners().forEach(listener -> listeners.put(listener.name(), listener));
            stored.subsystems().forEach(subsystem -> subsystems.put(subsystem.nqn(), subsystem));
            return Optional.of(new Configuration(listeners, subsystems));
        } catch (JsonProcessingException e) {
            throw damaged(e.getOriginalMessage());
        } catch (IOException e) {
            throw unusable("cannot be read: " + IoErrors.reason(e));
        }
    }

    private void checkVersion(byte[] bytes) throws IOException {
        try (JsonParser parser = MAPPER.createParser(bytes)) {
            if (parser.nextToken() != JsonToken.START_OBJECT || !"version".equals(parser.nextFieldName())) {
                throw damaged("it does not start with a version");
            }
            int version = parser.nextIntValue(0);
            if (version > VERSION) {
                throw unusable("has format version " + version + ", which is newer than this release reads (" + VERSION
                        + "); run the release that wrote it");
            }
        }
    }

    private void checkSum(byte[] bytes) {
        int length = bytes.length - TRAILER_BYTES;
        if (length < 0 || !Arrays.equals(trailer(bytes, length), Arrays.copyOfRange(bytes, length, bytes.length))) {
            throw damaged("its checksum does not match");
        }
    }

    private static byte[] trailer(byte[] bytes, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, length);
        return TRAILER.formatted(crc.getValue()).getBytes(US_ASCII);
    }

    private ConfigException damaged(String why) {
        return unusable("is damaged (" + why + "); restore it from a backup, or move it away to start empty");
    }

    private ConfigException unusable(String problem) {
        return ConfigException.conflict("the stored configuration " + folder.configFile() + " " + problem);
    }

    /** Returns once {@code config} is durable. After a failure the file may hold either configuration. */
    public void save(Configuration config) throws IOException {
        IdentityHashMap<SubsystemConfig, byte[]> parts = new IdentityHashMap<>();
        ByteArrayOutputStream out = new ByteArrayOutputStream(
                encoded.values().stream().mapToInt(part -> part.length + 2).sum() + Limits.OBJECT_BODY_BYTES);
        out.write(("{\"version\":" + VERSION + ",\n\"listeners\":").getBytes(US_ASCII));
        out.write(Documents.bytes(List.copyOf(config.listeners().values())));
        out.write(",\n\"subsystems\":[".getBytes(US_ASCII));
        for (SubsystemConfig subsystem : config.subsystems().values()) {
            out.write((parts.isEmpty() ? "\n" : ",\n").getBytes(US_ASCII));
            byte[] part = encoded.computeIfAbsent(subsystem, Documents::bytes);
            parts.put(subsystem, part);
            out.write(part);
        }
        out.write("],\n".getBytes(US_ASCII));
        out.write(trailer(out.toByteArray(), out.size()));
        encoded = parts;
        folder.replace(folder.configFile(), out.toByteArray());
    }
}
