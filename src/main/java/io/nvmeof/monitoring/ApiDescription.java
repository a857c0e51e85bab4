package io.nvmeof.monitoring;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.quarkus.vertx.http.ManagementInterface;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.Yaml;

/** Serves the OpenAPI document. It is read when it is first asked for: Quarkus's extension for it took a fifth of each start. */
@Singleton
final class ApiDescription {
    private record Forms(Buffer json, Buffer yaml) {}

    private final String version;
    private @Nullable Forms forms;

    ApiDescription(@ConfigProperty(name = "quarkus.application.version") String version) {
        this.version = version;
    }

    void install(@Observes ManagementInterface management) {
        for (String ending : List.of("", ".json", ".yaml", ".yml")) {
            management
                    .router()
                    .route("/q/openapi" + ending)
                    .method(HttpMethod.GET)
                    .method(HttpMethod.HEAD)
                    .blockingHandler(this::answer, false);
        }
    }

    private void answer(RoutingContext context) {
        String path = context.normalizedPath();
        boolean json = path.endsWith(".json")
                || (!path.contains(".")
                        && (context.queryParam("format").stream().anyMatch("json"::equalsIgnoreCase)
                                || String.valueOf(context.request().getHeader("Accept"))
                                        .contains("application/json")));
        context.response()
                .putHeader("Content-Type", (json ? "application/json" : "application/yaml") + ";charset=UTF-8")
                .end(json ? forms().json() : forms().yaml());
    }

    private synchronized Forms forms() {
        if (forms == null) {
            try (InputStream text =
                    requireNonNull(ApiDescription.class.getResourceAsStream("/META-INF/openapi.yaml"))) {
                JsonMapper mapper = new JsonMapper();
                // Jackson's own reader would not follow aliases.
                ObjectNode document = mapper.valueToTree(new Yaml().load(text));
                document.withObjectProperty("info").put("version", version);
                forms = new Forms(
                        Buffer.buffer(mapper.writeValueAsBytes(document)),
                        Buffer.buffer(new YAMLMapper().writeValueAsBytes(document)));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return forms;
    }
}
