package io.nvmeof.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.edit.FileDefinitions;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.format.ConfigFiles;
import io.nvmeof.config.format.Documents;
import io.nvmeof.config.format.Variables;
import io.nvmeof.config.nvmet.NvmetBackend;
import io.nvmeof.config.spec.ConfigSpec;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.Consumer;
import java.util.zip.CRC32;

/** Short ways to make configurations. JSON is written with single quotes. */
public final class Edits {
    static {
        // Jazzer's checks on sun.misc.Unsafe crash in Netty's start-up, which the first IP address sets off.
        System.setProperty("io.netty.noUnsafe", "true");
    }

    public static final Instant NOW = Instant.parse("2026-01-01T00:00:00Z");
    public static final Variables NO_VARIABLES = new Variables(Map.of());

    /** Everything under /dev is a device, and all else lies on a file system with large blocks. */
    public static final NvmetBackend.Probe PROBE = probe(new NvmetBackend.File(true, 65_536));

    private Edits() {}

    /** Finds devices under /dev, and {@code file} everywhere else. */
    public static NvmetBackend.Probe probe(NvmetBackend file) {
        return new NvmetBackend.Probe() {
            @Override
            public NvmetBackend at(Path path) {
                return path.startsWith("/dev") ? new NvmetBackend.Device(true, false) : file;
            }

            @Override
            public boolean isServedBuffered(NamespaceKey key, Path path) {
                return false;
            }

            @Override
            public boolean hasKey(String hostNqn) {
                return false;
            }
        };
    }

    /** A well-formed key whose secret is one byte, repeated. */
    public static String key(int fill) {
        byte[] secret = new byte[32];
        Arrays.fill(secret, (byte) fill);
        CRC32 crc = new CRC32();
        crc.update(secret);
        ByteBuffer bytes = ByteBuffer.allocate(36)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(secret)
                .putInt((int) crc.getValue());
        return "DHHC-1:00:" + Base64.getEncoder().encodeToString(bytes.array()) + ":";
    }

    public static ObjectNode json(String text) {
        return Documents.readJson(text.replace('\'', '"').getBytes(UTF_8));
    }

    public static <T> T spec(String json, Class<T> type) {
        return Documents.bind(json(json), type);
    }

    public static Configuration edit(Configuration before, Consumer<Draft> edit) {
        Draft draft = new Draft(before, NOW);
        edit.accept(draft);
        return draft.finish().after();
    }

    public static Configuration put(Configuration before, ConfigSpec spec) {
        return edit(before, draft -> draft.putConfig(spec, false));
    }

    public static Configuration put(Configuration before, String json) {
        return put(before, spec(json, ConfigSpec.class));
    }

    /** Applies the texts as the files /file0, /file1 and so on. */
    public static Configuration load(Configuration before, String... files) {
        SequencedMap<String, ConfigSpec> specs = new LinkedHashMap<>();
        for (String file : files) {
            specs.put("/file" + specs.size(), yaml(file));
        }
        return edit(before, draft -> FileDefinitions.apply(draft, specs));
    }

    public static Configuration config(String json) {
        return put(Configuration.EMPTY, json);
    }

    public static ConfigSpec yaml(String text) {
        return ConfigFiles.parse(text.getBytes(UTF_8), false, NO_VARIABLES);
    }

    public static String fixture(String name) {
        try (InputStream in = Edits.class.getResourceAsStream(name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void assertRefused(Runnable action, ConfigException.Kind kind, String... words) {
        assertThatThrownBy(action::run).isInstanceOfSatisfying(ConfigException.class, refusal -> {
            assertThat(refusal.getMessage()).contains(words);
            assertThat(refusal.kind()).isEqualTo(kind);
        });
    }
}
