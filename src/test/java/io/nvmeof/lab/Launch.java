package io.nvmeof.lab;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** How to start the service: {@code Launch.STANDARD.with("NVMEOF_REACTORS", "1").inNamespace("pod")}. */
public record Launch(
        Map<String, String> environment,
        Jvm jvm,
        List<String> jvmOptions,
        Optional<String> namespace,
        List<String> wrapper) {
    public static final Launch STANDARD = new Launch(Map.of(), Jvm.QUICK_START, List.of(), Optional.empty(), List.of());

    static final Path JAR = Path.of("target/quarkus-app/quarkus-run.jar").toAbsolutePath();

    /** Adds an environment variable, or replaces one of the harness's own. */
    public Launch with(String variable, String value) {
        Map<String, String> changed = new TreeMap<>(environment);
        changed.put(variable, value);
        return new Launch(changed, jvm, jvmOptions, namespace, wrapper);
    }

    public Launch on(Jvm tuning, String... options) {
        return new Launch(environment, tuning, List.of(options), namespace, wrapper);
    }

    /** Runs it in a network namespace, which is made if it is not there. The API stays reachable. */
    public Launch inNamespace(String name) {
        return new Launch(environment, jvm, jvmOptions, Optional.of(name), wrapper);
    }

    /** Starts it through a command that ends by executing its arguments, such as {@code prlimit}. */
    public Launch under(String... command) {
        return new Launch(environment, jvm, jvmOptions, namespace, List.of(command));
    }

    String script(Map<String, String> defaults, List<Integer> ports) {
        if (!Files.exists(JAR)) {
            throw new IllegalStateException(JAR + " is missing: run mvn package first");
        }
        Map<String, String> settings = new TreeMap<>(defaults);
        settings.putAll(environment);
        List<String> command = new ArrayList<>();
        namespace.ifPresent(name -> command.addAll(List.of("ip", "netns", "exec", name)));
        command.addAll(wrapper);
        command.add("env");
        settings.forEach((variable, value) -> command.add(variable + "=" + value));
        command.addAll(javaCommand());
        return namespace.map(name -> relays(name, ports)).orElse("") + Shell.format("exec %s 2>&1", command);
    }

    /** Without the environment. */
    public List<String> javaCommand() {
        List<String> command = new ArrayList<>(Executable.command().orElseGet(jvm::command));
        command.addAll(jvmOptions);
        if (Executable.command().isEmpty()) {
            command.add("-XX:ErrorFile=/out/hs_err_%p.log");
            command.addAll(jvm == Jvm.QUICK_START ? AotCache.arguments() : List.of("-jar", JAR.toString()));
        }
        return command;
    }

    /** A Unix socket crosses network namespaces. The relays are in the service's process group, and end with it. */
    private static String relays(String name, List<Integer> ports) {
        return Shell.format("""
                [ -e /run/netns/%1$s ] || ip netns add %1$s
                ip -n %1$s link set lo up
                for port in %2$s; do
                  ip netns exec %1$s socat UNIX-LISTEN:/run/lab/relay-$port,fork,unlink-early TCP:127.0.0.1:$port &
                  socat TCP-LISTEN:$port,fork,reuseaddr UNIX-CONNECT:/run/lab/relay-$port &
                done
                """, name, ports);
    }
}
