package io.nvmeof.config.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.IoErrors;
import io.nvmeof.config.format.Documents;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32C;

/** The form of every stored file: a JSON object that starts with its format's version and ends with a checksum. */
public final class SealedJson {
    private static final String TRAILER = "\"crc32c\":\"%08x\"}\n";
    private static final int TRAILER_BYTES = TRAILER.formatted(0).length();
    static final JsonMapper MAPPER = new JsonMapper();

    interface Parser<T> {
        /** Returns nothing if the checksum does not match. */
        Optional<T> parse(byte[] bytes, int version) throws IOException;
    }

    private final List<byte[]> pieces = new ArrayList<>();

    public SealedJson(int version) {
        text("{\"version\":" + version + ",\n");
    }

    SealedJson field(String name, Object value) {
        return encodedField(name, Documents.bytes(value));
    }

    public SealedJson encodedField(String name, byte[] json) {
        text("\"" + name + "\":").pieces.add(json);
        return text(",\n");
    }

    /** Each entry gets a line of its own. */
    public SealedJson list(String name, List<byte[]> entries) {
        text("\"" + name + "\":[");
        for (int i = 0; i < entries.size(); i++) {
            text(i == 0 ? "\n" : ",\n").pieces.add(entries.get(i));
        }
        return text("],\n");
    }

    public List<byte[]> sealed() {
        CRC32C crc = new CRC32C();
        pieces.forEach(crc::update);
        return text(TRAILER.formatted(crc.getValue())).pieces;
    }

    private SealedJson text(String ascii) {
        pieces.add(ascii.getBytes(US_ASCII));
        return this;
    }

    /**
     * Returns nothing if there is no file. Refuses a file that is damaged or newer.
     *
     * @param remedy what an operator can do about damage
     */
    static <T> Optional<T> read(Path file, int version, Class<T> type, String remedy) {
        return read(file, version, remedy, (bytes, _) -> unseal(bytes, type));
    }

    static <T> Optional<T> unseal(byte[] bytes, Class<T> type) throws IOException {
        return isIntact(bytes) ? Optional.of(MAPPER.readValue(bytes, type)) : Optional.empty();
    }

    static <T> Optional<T> read(Path file, int version, String remedy, Parser<T> parser) {
        if (Files.notExists(file, LinkOption.NOFOLLOW_LINKS)) {
            return Optional.empty();
        }
        try {
            byte[] bytes = Files.readAllBytes(file);
            int found = versionOf(bytes);
            if (found > version) {
                throw unusable(
                        file,
                        "has format version " + found + ", which is newer than this release reads (" + version
                                + "); run the release that wrote it");
            }
            Optional<T> content = found < 1 ? Optional.empty() : parser.parse(bytes, found);
            if (content.isEmpty()) {
                throw unusable(file, "is damaged: its checksum does not match; " + remedy);
            }
            return content;
        } catch (JsonProcessingException e) {
            // The parser's message may quote the file, which holds keys.
            throw unusable(file, "is damaged: it does not have the form of version " + version + "; " + remedy);
        } catch (IOException e) {
            throw unusable(file, "cannot be read: " + IoErrors.reason(e));
        }
    }

    private static int versionOf(byte[] bytes) throws IOException {
        try (JsonParser parser = MAPPER.createParser(bytes)) {
            return parser.nextToken() == JsonToken.START_OBJECT && "version".equals(parser.nextFieldName())
                    ? parser.nextIntValue(0)
                    : 0;
        }
    }

    private static boolean isIntact(byte[] bytes) {
        int length = Math.max(0, bytes.length - TRAILER_BYTES);
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, length);
        return TRAILER.formatted(crc.getValue()).equals(new String(bytes, length, bytes.length - length, US_ASCII));
    }

    private static ConfigException unusable(Path file, String problem) {
        return ConfigException.conflict("the stored file " + file + " " + problem);
    }
}
