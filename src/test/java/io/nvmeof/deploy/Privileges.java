package io.nvmeof.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.lab.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Turns a security context into the runtime's settings. It fails on a field that it would otherwise leave out. */
final class Privileges {
    private static final Set<String> UNDERSTOOD = Set.of(
            "runAsUser",
            "runAsGroup",
            "runAsNonRoot",
            "privileged",
            "allowPrivilegeEscalation",
            "readOnlyRootFilesystem",
            "capabilities",
            "seccompProfile");

    /** The default profile of CRI-O and Podman. Like containerd's, it has no io_uring call. */
    private static final Path RUNTIME_DEFAULT = Path.of("/usr/share/containers/seccomp.json");

    /** As much of a privileged container's full set as bears on files, devices and RDMA. */
    private static final List<String> PRIVILEGED = List.of(
            "DAC_OVERRIDE", "FOWNER", "IPC_LOCK", "NET_ADMIN", "NET_RAW", "SYS_ADMIN", "SYS_NICE", "SYS_RESOURCE");

    private final ObjectNode context;

    Privileges(JsonNode podSpec, JsonNode container) {
        context = podSpec.path("securityContext").deepCopy();
        context.setAll((ObjectNode) container.path("securityContext"));
        assertThat(context.fieldNames()).toIterable().isSubsetOf(UNDERSTOOD);
        assertThat(TextFiles.texts(context.at("/capabilities/drop"))).containsExactly("ALL");
    }

    boolean privileged() {
        return context.path("privileged").asBoolean();
    }

    void applyTo(ObjectNode config) {
        config.withObject("/root")
                .put("readonly", context.path("readOnlyRootFilesystem").asBoolean());
        ObjectNode process = config.withObject("/process");
        process.put("noNewPrivileges", !context.path("allowPrivilegeEscalation").asBoolean(true));
        process.putObject("user")
                .put("uid", context.required("runAsUser").asInt())
                .put("gid", context.required("runAsGroup").asInt());

        List<String> capabilities = (privileged() ? PRIVILEGED : TextFiles.texts(context.at("/capabilities/add")))
                .stream().map(name -> "CAP_" + name).toList();
        // Kubernetes sets no ambient capability.
        Stream.of("bounding", "permitted", "effective")
                .forEach(set -> process.withObject("/capabilities").putPOJO(set, capabilities));

        String profile = context.at("/seccompProfile/type").asText("Unconfined");
        assertThat(profile).isIn("RuntimeDefault", "Unconfined");
        if (profile.equals("RuntimeDefault") && !privileged()) {
            config.withObject("/linux").set("seccomp", defaultFilter(capabilities));
        }
    }

    private static JsonNode defaultFilter(List<String> capabilities) {
        ObjectNode filter = (ObjectNode) Json.parse(TextFiles.read(RUNTIME_DEFAULT));
        List<JsonNode> rules = filter.path("syscalls").valueStream().toList();
        ArrayNode kept = filter.retain("defaultAction", "defaultErrnoRet").putArray("syscalls");
        for (JsonNode rule : rules) {
            List<String> processors = TextFiles.texts(rule.at("/includes/arches"));
            if ((processors.isEmpty() || processors.contains("amd64"))
                    && capabilities.containsAll(TextFiles.texts(rule.at("/includes/caps")))
                    && TextFiles.texts(rule.at("/excludes/caps")).stream().noneMatch(capabilities::contains)) {
                ObjectNode plain = ((ObjectNode) rule).retain("names", "action", "errnoRet", "args");
                kept.add(plain.path("args").isEmpty() ? plain.without("args") : plain);
            }
        }
        return filter;
    }
}
