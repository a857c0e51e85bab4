package io.nvmeof.config;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A whole configuration as an operator writes it, in a file or for {@code PUT /config}. */
@JsonIgnoreProperties("status")
public record ConfigSpec(
        @Nullable List<ListenerSpec> listeners,
        @Nullable List<ReferralSpec> referrals,
        @Nullable List<SubsystemSpec> subsystems) {
    static final ConfigSpec EMPTY = new ConfigSpec(List.of(), List.of(), List.of());

    /**
     * Reads a document that states all that is to exist. One blank has a meaning there: a subsystem whose last host was
     * commented out has no hosts, since to refuse that would leave the host its access.
     */
    public static ConfigSpec of(ObjectNode document) {
        for (JsonNode subsystem : document.path("subsystems")) {
            if (subsystem instanceof ObjectNode fields && YamlDocuments.isNothing(fields.path("hosts"))) {
                fields.putArray("hosts");
            }
        }
        return Documents.bind(document, ConfigSpec.class);
    }
}
