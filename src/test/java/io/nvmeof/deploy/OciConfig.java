package io.nvmeof.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.lab.Json;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The {@code config.json} that the kubelet and a container runtime would make of one container of a pod. The network is
 * always the guest's own, since Soft-RoCE works in no other.
 */
final class OciConfig {
    private static final Path IMAGE = Path.of("target/image/jvm").toAbsolutePath();
    private static final Pattern VARIABLE = Pattern.compile("\\$\\((\\w+)\\)");
    private static final int CPU_PERIOD_MICROS = 100_000;

    /** The memlock limit is systemd's default, which a runtime hands down. */
    private static final String DEFAULTS = """
            {"ociVersion": "1.0.2",
             "process": {"cwd": "/", "rlimits": [{"type": "RLIMIT_MEMLOCK", "soft": 8388608, "hard": 8388608}]},
             "mounts": [
              {"destination": "/proc", "type": "proc", "source": "proc"},
              {"destination": "/dev", "type": "tmpfs", "source": "tmpfs", "options": ["nosuid", "mode=755"]},
              {"destination": "/dev/pts", "type": "devpts", "source": "devpts", "options": ["newinstance"]},
              {"destination": "/sys", "type": "sysfs", "source": "sysfs", "options": ["ro"]},
              {"destination": "/sys/fs/cgroup", "type": "cgroup", "source": "cgroup", "options": ["ro"]}],
             "linux": {
              "namespaces": [{"type": "pid"}, {"type": "ipc"}, {"type": "uts"}, {"type": "mount"}, {"type": "cgroup"}],
              "readonlyPaths": ["/proc/sys"]}}
            """;

    /** A character device that a device plugin hands out. */
    record Device(String path, int major, int minor) {}

    private final ObjectNode config = (ObjectNode) Json.parse(DEFAULTS);
    private final JsonNode container;
    private final Privileges privileges;

    OciConfig(JsonNode podSpec, JsonNode container) {
        this.container = container;
        config.withObject("/root").put("path", IMAGE.resolve("rootfs").toString());
        privileges = new Privileges(podSpec, container);
        privileges.applyTo(config);
        limitResources();
    }

    /**
     * Sets the command and the environment.
     *
     * @param fields the values of the downward API, by path
     * @param ofTheCluster the variables that every container gets
     */
    OciConfig withProcess(Map<String, String> fields, Map<String, String> ofTheCluster) {
        JsonNode image = Json.parse(TextFiles.read(IMAGE.resolve("config.json")));
        Map<String, String> variables = new LinkedHashMap<>(ofTheCluster);
        for (JsonNode variable : container.path("env")) {
            String value = variable.has("value")
                    ? expand(variable.path("value").asText(), variables)
                    : fields.get(variable.at("/valueFrom/fieldRef/fieldPath").asText());
            variables.put(variable.path("name").asText(), Objects.requireNonNull(value, variable::toString));
        }
        ObjectNode process = config.withObject("/process");
        image.path("Env").forEach(process.withArray("env")::add);
        variables.forEach((name, value) -> process.withArray("env").add(name + "=" + value));
        for (JsonNode words : List.of(
                container.has("command") ? container.path("command") : image.path("Entrypoint"),
                container.path("args"))) {
            words.forEach(word -> process.withArray("args").add(expand(word.asText(), variables)));
        }
        return this;
    }

    /** Takes each volume's folder in the guest, by the volume's name. */
    OciConfig withVolumes(Map<String, String> folders) {
        for (JsonNode mount : container.path("volumeMounts")) {
            assertThat(mount.fieldNames()).toIterable().isSubsetOf("name", "mountPath", "readOnly");
            config.withArray("mounts")
                    .addObject()
                    .put("destination", mount.path("mountPath").asText())
                    .put("type", "bind")
                    .put("source", folders.get(mount.path("name").asText()))
                    .putPOJO("options", List.of("rbind", mount.path("readOnly").asBoolean() ? "ro" : "rw"));
        }
        return this;
    }

    /** The container gets them only if it asks for a device plugin's resource. */
    OciConfig withDevices(List<Device> devices) {
        var rules = config.withArray("/linux/resources/devices");
        rules.addObject().put("allow", privileges.privileged()).put("access", "rwm");
        if (container
                .at("/resources/limits")
                .propertyStream()
                .anyMatch(limit -> limit.getKey().contains("/"))) {
            for (Device device : devices) {
                ObjectNode numbers = config.objectNode()
                        .put("type", "c")
                        .put("major", device.major())
                        .put("minor", device.minor());
                rules.add(numbers.deepCopy().put("allow", true).put("access", "rwm"));
                config.withArray("/linux/devices")
                        .add(numbers.put("path", device.path()).put("fileMode", Integer.parseInt("666", 8)));
            }
        }
        return this;
    }

    @Override
    public String toString() {
        return config.toPrettyString();
    }

    private void limitResources() {
        String cpu = container.at("/resources/limits/cpu").asText();
        long thousandths = cpu.endsWith("m") ? Long.parseLong(cpu.replace("m", "")) : Long.parseLong(cpu) * 1000;
        config.withObject("/linux/resources/cpu")
                .put("period", CPU_PERIOD_MICROS)
                .put("quota", thousandths * CPU_PERIOD_MICROS / 1000);

        String memory = container.at("/resources/limits/memory").asText();
        assertThat(memory).matches("\\d+[MG]i");
        config.withObject("/linux/resources/memory")
                .put("limit", Long.parseLong(memory.replaceAll("\\D", "")) << (memory.endsWith("Gi") ? 30 : 20));
    }

    private static String expand(String text, Map<String, String> variables) {
        return VARIABLE.matcher(text)
                .replaceAll(match -> Matcher.quoteReplacement(variables.getOrDefault(match.group(1), match.group())));
    }
}
