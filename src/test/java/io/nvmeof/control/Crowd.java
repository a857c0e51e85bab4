package io.nvmeof.control;

import io.nvmeof.host.HostIdentity;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Json;
import io.nvmeof.lab.LocalService;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A large configuration for benchmarks: subsystems that each have a host and ten namespaces. */
record Crowd(LocalService service, String type, int namespaces) {
    private static final int NAMESPACES_EACH = 10;

    int subsystems() {
        return namespaces / NAMESPACES_EACH;
    }

    String document() {
        return Json.write(Map.of(
                "subsystems",
                IntStream.range(0, subsystems()).mapToObj(this::subsystem).toList()));
    }

    void apply() {
        service.api().send("PUT", "/config", document()).orThrow();
    }

    /** Lets a test host into a subsystem. */
    HostIdentity admit(int subsystem) {
        HostIdentity host = HostIdentity.named("bench");
        service.api().put("/subsystems/" + nqn(subsystem) + "/hosts/" + host.nqn(), Map.of());
        return host;
    }

    void putOneMore(int subsystem) {
        service.api().put(oneMore(subsystem), Map.of("backend", backend("more-" + subsystem)));
    }

    void purgeOneMore(int subsystem) {
        service.api().delete(oneMore(subsystem) + "?purge=true");
    }

    private static String oneMore(int subsystem) {
        return "/subsystems/" + nqn(subsystem) + "/namespaces/99";
    }

    private Map<String, Object> subsystem(int index) {
        return Map.of(
                "nqn", nqn(index),
                "hosts", List.of(host(index)),
                "namespaces",
                        IntStream.rangeClosed(1, NAMESPACES_EACH)
                                .mapToObj(nsid -> Map.of("nsid", nsid, "backend", backend(index + "-" + nsid)))
                                .toList());
    }

    static String nqn(int index) {
        return "nqn.2026-01.com.example:volume-" + index;
    }

    static String host(int index) {
        return "nqn.2026-01.com.example:host-" + index;
    }

    private Backend backend(String name) {
        return new Backend(
                type, type.equals("file") ? service.volumes().resolve(name).toString() : null, "64KiB");
    }
}
