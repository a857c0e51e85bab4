package io.nvmeof.lab;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** What the Linux host connects to, and how: {@code Connect.to(address, nqn).as(hostNqn).with("--nr-io-queues=8")}. */
public record Connect(String transport, String address, int port, String nqn, String hostNqn, List<String> options) {
    public static final int PORT = 4420;

    /** Another one, as iWARP takes its ports from TCP. */
    public static final int TCP_PORT = 4430;

    public static final String DISCOVERY_NQN = "nqn.2014-08.org.nvmexpress.discovery";

    public static Connect to(String address, String nqn) {
        return new Connect("rdma", address, PORT, nqn, Host.NQN, List.of());
    }

    public static Connect toDiscovery(String address) {
        return to(address, DISCOVERY_NQN);
    }

    /** To {@link #TCP_PORT}. */
    public Connect overTcp() {
        return new Connect("tcp", address, TCP_PORT, nqn, hostNqn, options);
    }

    public Connect withDigests() {
        return with("--hdr-digest", "--data-digest");
    }

    public Connect port(int number) {
        return new Connect(transport, address, number, nqn, hostNqn, options);
    }

    public Connect as(String otherHostNqn) {
        return new Connect(transport, address, port, nqn, otherHostNqn, options);
    }

    /** Adds options of {@code nvme connect} or {@code nvme discover}. */
    public Connect with(String... more) {
        return new Connect(
                transport,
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
                "--transport=" + transport,
                "--traddr=" + address,
                "--trsvcid=" + port,
                "--hostnqn=" + hostNqn,
                "--hostid=" + hostId());
        return Stream.concat(fixed, options.stream()).toList();
    }
}
