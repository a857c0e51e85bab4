package io.nvmeof.api.gate;

import static io.nvmeof.config.field.ConfigException.conflict;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.nvmeof.config.TokenConfig;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.IoErrors;
import io.nvmeof.config.field.Secrets;
import io.nvmeof.config.store.StateFolder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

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
    public record Valid(Optional<String> fixed, List<String> ofFile, Collection<TokenConfig> named, boolean complete) {
        Optional<Caller> callerWith(String presented) {
            if (fixed.filter(token -> same(presented, token)).isPresent()) {
                return Optional.of(new Caller("(NVMEOF_API_TOKEN)", TokenConfig.Role.ADMIN));
            }
            for (int i = 0; i < ofFile.size(); i++) {
                if (same(presented, ofFile.get(i))) {
                    return Optional.of(new Caller("(token " + (i + 1) + " of the token file)", TokenConfig.Role.ADMIN));
                }
            }
            // The time that comparing hashes takes tells nothing of a token.
            String hash = TokenConfig.hashOf(presented);
            return named.stream()
                    .filter(token -> token.sha256().equals(hash))
                    .findAny()
                    .map(token -> new Caller(token.name(), token.role()));
        }

        private static boolean same(String presented, String token) {
            return MessageDigest.isEqual(presented.getBytes(UTF_8), token.getBytes(UTF_8));
        }

        @Override
        public String toString() {
            return "(tokens)";
        }
    }

    private final Optional<String> fixed;
    private final Optional<Path> file;
    private final Supplier<Collection<TokenConfig>> named;
    private final AtomicBoolean fileUsable = new AtomicBoolean(true);

    /** Makes a token in the state folder if the settings give none. */
    public Tokens(
            Optional<String> fixed, Optional<Path> file, StateFolder state, Supplier<Collection<TokenConfig>> named) {
        this.named = named;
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

            try {
                state.replace(file, List.of((generate() + "\n").getBytes(UTF_8)));
            } catch (IOException e) {
                throw ConfigException.notStored(cannotUse(file, e));
            }
        }
        LOG.infof("The API token is in %s", file);
        return file;
    }

    public static String generate() {
        byte[] random = new byte[GENERATED_BYTES];
        new SecureRandom().nextBytes(random);
        return HexFormat.of().formatHex(random);
    }

    /** Reads a file, so it must not run on an event loop. */
    Valid valid() {
        try {
            List<String> ofFile = file.isPresent() ? read(file.get()) : List.of();
            fileUsable.set(true);
            return new Valid(fixed, ofFile, named.get(), true);
        } catch (IOException | ConfigException e) {
            if (fileUsable.getAndSet(false)) {
                LOG.warn(cannotUse(file.orElseThrow(), e));
            }
            return new Valid(
                    fixed, List.of(), named.get(), e instanceof NoSuchFileException || e instanceof ConfigException);
        }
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
        List<String> tokens = Secrets.linesOf(bytes);
        if (tokens.isEmpty()) {
            throw conflict("it holds no token");
        }
        return tokens;
    }

    private static String cannotUse(Path path, Exception e) {
        return "cannot use the token file " + path + ": " + IoErrors.reason(e);
    }
}
