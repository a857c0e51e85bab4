package io.nvmeof.lab;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** What the Linux host connects to, and how: {@code Connect.to(address, nqn).as(hostNqn).with("--nr-io-queues=8")}. */
public record Connect(String address, int port, String nqn, String hostNqn, List<String> options) {
    public static final int PORT = 4420;
    public static final String DISCOVERY_NQN = "nqn.2014-08.org.nvmexpress.discovery";

    public static Connect to(String address, String nqn) {
        return new Connect(address, PORT, nqn, Host.NQN, List.of());
    }

    public static Connect toDiscovery(String address) {
        return to(address, DISCOVERY_NQN);
    }

    public Connect port(int number) {
        return new Connect(address, number, nqn, hostNqn, options);
    }

    public Connect as(String otherHostNqn) {
        return new Connect(address, port, nqn, otherHostNqn, options);
    }

    /** Adds options of {@code nvme connect} or {@code nvme discover}. */
    public Connect with(String... more) {
        return new Connect(
                address,
                port,
                nqn,
                hostNqn,
                Stream.concat(options.stream(), Stream.of(more)).toList());
    }

    /** For a connection that must not break. With Linux's own keep-alive, a guest that stalls for 3 s loses it. */
    public Connect patient() {
        return with("--keep-alive-tmo=60");
    }

    /** Linux wants one host id for each host NQN. */
    public UUID hostId() {
        return UUID.nameUUIDFromBytes(hostNqn.getBytes(StandardCharsets.UTF_8));
    }

    /** All but the subsystem's NQN, which {@code nvme discover} does not take. */
    List<String> arguments() {
        Stream<String> fixed = Stream.of(
                "--transport=rdma",
                "--traddr=" + address,
                "--trsvcid=" + port,
                "--hostnqn=" + hostNqn,
                "--hostid=" + hostId());
        return Stream.concat(fixed, options.stream()).toList();
    }
}
