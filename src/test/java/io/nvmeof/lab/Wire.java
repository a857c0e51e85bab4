package io.nvmeof.lab;

/** Two Soft-RoCE devices joined by a veth pair: the target's can go while the host keeps its own. */
public record Wire(Link target, Link host) {
    /** Drops every packet from the host to the target. */
    public void cut() {
        target.stopReceiving();
    }

    public void mend() {
        target.resumeReceiving();
    }

    public void removeTargetAddress() {
        target.guest().run("ip address delete %s/24 dev %s", target.address(), target.netdev());
    }

    /** Also restores the route across the wire, which went with the address. */
    public void addTargetAddress() {
        target.guest()
                .run(
                        "ip address add %1$s/24 dev %2$s; ip route replace %3$s dev %2$s table 12",
                        target.address(), target.netdev(), host.address());
    }

    /** A connection from the host's end to the target's. */
    public Connect connect(String nqn) {
        return Connect.to(target.address(), nqn).with("--host-traddr=" + host.address());
    }
}
