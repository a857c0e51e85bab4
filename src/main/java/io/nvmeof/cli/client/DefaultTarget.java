package io.nvmeof.cli.client;

import io.nvmeof.config.field.Addresses;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The target that a command goes to if it names none: that of {@code NVMEOF_API_URL}, or else this machine's own. */
public final class DefaultTarget {
    public static final Path SERVICE_SETTINGS = Path.of("/etc/default/nvmeof-target");

    private final Map<String, String> environment;
    private final Properties service = new Properties();

    /** @param serviceSettings the file from which systemd gives the target its settings */
    public DefaultTarget(Map<String, String> environment, Path serviceSettings) {
        this.environment = environment;
        try {
            if (Files.isReadable(serviceSettings)) {
                service.load(new StringReader(new String(Files.readAllBytes(serviceSettings), StandardCharsets.UTF_8)));
            }
        } catch (IOException e) {
            throw Failure.ofFile("read", serviceSettings, e);
        }
    }

    public Endpoint find() {
        Optional<String> stated = variable("NVMEOF_API_URL").map(Endpoint::checked);
        // This machine's token is for this machine's target alone.
        boolean own = stated.map(Endpoint::isLoopback).orElse(true);
        String token = token(this::variable)
                .or(() -> own ? token(this::setting) : Optional.empty())
                .or(() -> own ? generatedToken() : Optional.empty())
                .orElse("");
        return new Endpoint(
                stated.orElseGet(this::ownUrl),
                token,
                variable("NVMEOF_API_CA_FILE").map(Path::of).orElse(null));
    }

    private static Optional<String> token(Function<String, Optional<String>> source) {
        return source.apply("NVMEOF_API_TOKEN")
                .or(() -> source.apply("NVMEOF_API_TOKEN_FILE").map(Path::of).map(SecretFiles::read));
    }

    private Optional<String> generatedToken() {
        return Optional.of(Path.of(setting("NVMEOF_STATE_DIR").orElse("/var/lib/nvmeof-target"), "api-token"))
                .filter(Files::isReadable)
                .map(SecretFiles::read);
    }

    private String ownUrl() {
        String host = setting("QUARKUS_HTTP_HOST")
                .filter(address -> !Addresses.isWildcard(address))
                .orElse("127.0.0.1");
        String authority = host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host;
        return setting("QUARKUS_HTTP_INSECURE_REQUESTS").orElse("enabled").equalsIgnoreCase("enabled")
                ? "http://" + authority + ":" + setting("QUARKUS_HTTP_PORT").orElse("8080")
                : "https://" + authority + ":"
                        + setting("QUARKUS_HTTP_SSL_PORT").orElse("8443");
    }

    private Optional<String> variable(String name) {
        return value(environment.get(name));
    }

    private Optional<String> setting(String name) {
        return variable(name)
                .or(() -> value(service.getProperty(name)).map(text -> text.replaceFirst("^([\"'])(.*)\\1$", "$2")));
    }

    private static Optional<String> value(@Nullable String text) {
        return Optional.ofNullable(text).map(String::strip).filter(stripped -> !stripped.isEmpty());
    }
}
