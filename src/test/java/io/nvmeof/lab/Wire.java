package io.nvmeof.lab;

import java.time.Duration;

/** Two Soft-RoCE devices joined by a veth pair: the target's can go while the host keeps its own. */
public record Wire(Link target, Link host) {
    /** Drops every packet from the host to the target. */
    public void cut() {
        target.stopReceiving();
    }

    /** The same for TCP alone. RoCE goes on, as it travels in UDP. */
    public void cutTcp() {
        target.guest()
                .run(
                        "tc qdisc add dev %1$s ingress; tc filter add dev %1$s ingress protocol ip u32 match ip protocol 6 0xff action drop",
                        target.netdev());
    }

    public void mend() {
        target.resumeReceiving();
    }

    /** Makes each queue slow to open, and no slower to use: the connection manager's packets go to queue pair 1. */
    public void delayAccepts(Duration delay) {
        target.guest().run("""
                tc qdisc add dev %1$s root handle 1: prio bands 4
                tc qdisc add dev %1$s parent 1:4 netem delay %2$s
                tc filter add dev %1$s parent 1: protocol ip u32 match ip dport 4791 0xffff match u32 1 0xffffff at 32 flowid 1:4
                """, target.netdev(), delay.toMillis() + "ms");
    }

    public void stopDelayingAccepts() {
        target.guest().run("tc qdisc delete dev %s root", target.netdev());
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
