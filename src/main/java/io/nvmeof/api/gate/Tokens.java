package io.nvmeof.api.gate;

import static io.nvmeof.config.field.ConfigException.conflict;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.Fields;
import io.nvmeof.config.field.IoErrors;
import io.nvmeof.config.store.StateFolder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jboss.logging.Logger;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** The bearer tokens that open the API. Their file is read at each check, so a change takes effect at once. */
public final class Tokens {
    private static final Logger LOG = Logger.getLogger(Tokens.class);
    private static final int MAX_FILE_BYTES = 64 << 10;
    private static final int GENERATED_BYTES = 32;

    /**
     * The tokens at one moment.
     *
     * @param complete false if a fault kept their file from being read, so that another token may be valid too
     */
    public record Valid(List<String> tokens, boolean complete) {
        boolean accepts(String presented) {
            byte[] bytes = presented.getBytes(UTF_8);
            return tokens.stream().anyMatch(token -> MessageDigest.isEqual(bytes, token.getBytes(UTF_8)));
        }

        @Override
        public String toString() {
            return "(tokens)";
        }
    }

    private final Optional<String> fixed;
    private final Optional<Path> file;
    private final AtomicBoolean fileUsable = new AtomicBoolean(true);

    /** Makes a token in the state folder if the settings give none. */
    public Tokens(Optional<String> fixed, Optional<Path> file, StateFolder state) {
        this.fixed = fixed;
        this.file = fixed.isEmpty() && file.isEmpty() ? Optional.of(ownFile(state)) : file;
        this.file.ifPresent(path -> {
            try {
                read(path);
            } catch (IOException | ConfigException e) {
                throw ConfigException.invalid("NVMEOF_API_TOKEN_FILE", cannotUse(path, e));
            }
        });
    }

    private static Path ownFile(StateFolder state) {
        Path file = state.file(StateFolder.TOKEN);
        if (Files.notExists(file)) {
            byte[] random = new byte[GENERATED_BYTES];
            new SecureRandom().nextBytes(random);
            try {
                state.replace(file, List.of((HexFormat.of().formatHex(random) + "\n").getBytes(UTF_8)));
            } catch (IOException e) {
                throw ConfigException.notStored(cannotUse(file, e));
            }
        }
        LOG.infof("The API token is in %s", file);
        return file;
    }

    /** Reads a file, so it must not run on an event loop. */
    Valid valid() {
        List<String> tokens = new ArrayList<>(fixed.stream().toList());
        if (file.isPresent()) {
            try {
                tokens.addAll(read(file.get()));
                fileUsable.set(true);
            } catch (IOException | ConfigException e) {
                if (fileUsable.getAndSet(false)) {
                    LOG.warn(cannotUse(file.get(), e));
                }
                return new Valid(tokens, e instanceof NoSuchFileException || e instanceof ConfigException);
            }
        }
        return new Valid(tokens, true);
    }

    /** Refuses a file that can be read, and lets nobody in. */
    static List<String> read(Path path) throws IOException {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(path)) {
            bytes = in.readNBytes(MAX_FILE_BYTES + 1);
        }
        if (bytes.length > MAX_FILE_BYTES) {
            throw conflict("it is larger than " + MAX_FILE_BYTES + " bytes");
        }
        List<String> tokens = new UnicodeReader(new ByteArrayInputStream(bytes))
                .readAllLines().stream()
                        .map(Fields::trim)
                        .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                        .toList();
        if (tokens.isEmpty()) {
            throw conflict("it holds no token");
        }
        return tokens;
    }

    private static String cannotUse(Path path, Exception e) {
        return "cannot use the token file " + path + ": " + IoErrors.reason(e);
    }
}
