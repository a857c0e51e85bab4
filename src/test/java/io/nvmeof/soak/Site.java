package io.nvmeof.soak;

import io.nvmeof.lab.Api;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Disks;
import io.nvmeof.lab.Lab;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Mapping;
import io.nvmeof.lab.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** What the soak runs on: six hosts with a disk each. Across a wire are two on RoCE and one on TCP; beside the target is one each on Soft-RoCE, soft iWARP and TCP. */
final class Site {
    static final int QUEUES_PER_HOST = 3;
    private static final String NQN = "nqn.2026-01.io.nvmeof:";

    final Lab lab;
    final Api api;
    final Wire wire;
    final Link roce;
    final Link iwarp;
    final Mapping device;
    final Mapping underFile;
    final int rdmaHosts;
    final List<Workload> workloads = new ArrayList<>();
    final List<String> subsystems = new ArrayList<>();

    Site(Lab lab) {
        this.lab = lab;
        api = lab.service().api();
        wire = lab.fabrics().wire();
        roce = lab.fabrics().softRoce();
        iwarp = lab.fabrics().softIwarp();
        Disks disks = lab.disks();
        device = disks.map(Workload.DISK_MIB, "linear " + disks.memoryDevice(Workload.DISK_MIB, 512) + " 0");
        underFile = disks.map(32, "linear " + disks.memoryDevice(32, 512) + " 0");
        String ext4 = disks.ext4Volume(underFile.path());
        String size = Workload.DISK_MIB + "MiB";

        links().forEach(link -> api.listen(link.device(), link.address(), Connect.PORT));
        serve("wire-device", Backend.device(device.path()), wire.connect(NQN + "wire-device"));
        serve("wire-ext4", new Backend("file", ext4 + "/wire", size), wire.connect(NQN + "wire-ext4"));
        serve("roce-tmpfs", Backend.newFile("roce", size), Connect.to(roce.address(), NQN + "roce-tmpfs"));
        serve(
                "iwarp-ext4",
                new Backend("file", ext4 + "/iwarp", size),
                Connect.to(iwarp.address(), NQN + "iwarp-ext4"));
        rdmaHosts = workloads.size();
        List.of(wire.target(), roce)
                .forEach(link -> api.listenOnTcp("tcp-" + link.netdev(), link.address(), Connect.TCP_PORT));
        serve(
                "wire-tcp",
                new Backend("file", ext4 + "/tcp", size),
                wire.connect(NQN + "wire-tcp").overTcp().withDigests());
        serve(
                "near-tcp",
                Backend.newFile("tcp", size),
                Connect.to(roce.address(), NQN + "near-tcp").overTcp());
    }

    private List<Link> links() {
        return List.of(wire.target(), roce, iwarp);
    }

    private void serve(String name, Backend backend, Connect route) {
        String subsystem = "/subsystems/" + route.nqn();
        String hostNqn = NQN + "host-" + name;
        api.put(subsystem, Map.of("allowAnyHost", false));
        api.put(subsystem + "/hosts/" + hostNqn, Map.of());
        api.put(subsystem + "/namespaces/1", Map.of("backend", backend));
        String disk = lab.host()
                .connect(route.as(hostNqn)
                        .with("--reconnect-delay=2", "--ctrl-loss-tmo=-1", "--nr-io-queues=" + (QUEUES_PER_HOST - 1)))
                .disk(1);
        subsystems.add(subsystem);
        workloads.add(new Workload(lab.guest(), name, disk, Objects.requireNonNull(backend.path())));
    }
}
