package io.nvmeof.csi.api;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The {@code NVMEOF_CSI_*} variables. The controller and the node each need only their own. */
@ConfigMapping(prefix = "nvmeof.csi")
public interface Settings {
    @WithDefault("/csi/csi.sock")
    Path socket();

    /** Each as {@code NAME=URL} or {@code NAME@ZONE=URL}. Without any, they are the pods behind {@link #service}. */
    Optional<List<String>> targets();

    /** The targets' Service, in the controller's own namespace. */
    @WithDefault("nvmeof-target")
    String service();

    @WithDefault("/etc/nvmeof-target-token/token")
    Path tokenFile();

    /** The certificates by which targets with an {@code https} URL are trusted, in place of Java's own. */
    Optional<Path> caFile();

    Optional<String> nodeName();

    /** Without it, the node's label says. */
    Optional<String> zone();

    /** What a node must keep over a restart. */
    @WithDefault("/var/lib/nvmeof-csi")
    Path stateDir();
}
