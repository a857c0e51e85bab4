package io.nvmeof.deploy;

import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Host;
import io.nvmeof.lab.TextFiles;
import java.nio.file.Path;

/** Installs the chart on a node and mounts its disk, with the manual's own commands and values. */
final class Operator {
    static final String IMAGE = "registry.example.com/nvmeof-target";

    private final Node node;
    private final Path siteFile;

    Operator(Node node) {
        this.node = node;
        this.siteFile = node.cluster().folder().resolve("site.yaml");
    }

    /** The manual's {@code site.yaml}, with the guest's host in it. */
    static String site() {
        return Manual.block("3. Describe the site").replace("nqn.2026-01.com.example:host-1", Host.NQN)
                + NodeTest.QUICK_START
                + "\n";
    }

    /** Returns what the last step printed. The guest reaches no registry, so the first step has a stand-in. */
    String install(String site) {
        node.offerImageAs(IMAGE + ":" + Release.VERSION);
        TextFiles.write(siteFile, site);
        type(Manual.block("2. Label the nodes, and make a namespace"));
        return type(Manual.block("4. Install the chart"));
    }

    /** Installs the chart with the CSI driver. */
    void installWithDriver() {
        node.offerImageAs(IMAGE + ":" + Release.VERSION);
        node.offerImage("localhost/nvmeof-target:csi", "registry.example.com/nvmeof-csi:" + Release.VERSION);
        TextFiles.write(siteFile, Manual.block("Install the chart") + NodeTest.QUICK_START + "\n");
        type(Manual.block("2. Label the nodes, and make a namespace"));
        type(Manual.blocks("Install the chart").getLast());
    }

    void upgrade(String site) {
        TextFiles.write(siteFile, site);
        type(Manual.block("Changing the configuration"));
    }

    /** Connects the host with the first block under the heading, and mounts namespace 1 on {@code /mnt}. */
    Controller mount(String heading) {
        node.lab().guest().run(Manual.block(heading));
        Controller controller = node.lab().host().controllers().getFirst();
        String commands = Manual.blocks("5. Mount the disk on a host").getLast();
        node.lab().guest().run(commands.replace("/dev/nvme1n1", controller.disk(1)));
        return controller;
    }

    String type(String commands) {
        return node.cluster()
                .start("bash", "-ec", commands.replace("site.yaml", siteFile.toString()))
                .await(Node.POD_DEADLINE)
                .orThrow()
                .out();
    }
}
