package io.nvmeof.cli.volume;

import io.nvmeof.cli.client.Client;
import io.nvmeof.cli.client.Failure;
import io.nvmeof.cli.client.Node;
import io.nvmeof.cli.command.Task;
import io.nvmeof.config.field.Fields;
import io.nvmeof.config.format.Sizes;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** From nothing to a disk for the named hosts. It can be repeated. */
@Command(name = "export", description = "Make a disk for a host, and print the command that the host runs.")
public final class ExportCommand extends Task {
    static final String NQN_PREFIX = "nqn.2026-01.io.nvmeof:volume:";

    @Parameters(paramLabel = "NAME", description = "The volume. Without --size, --from or --image, it must exist.")
    String name = "";

    @Option(
            names = "--host",
            paramLabel = "HOST-NQN",
            description = "A host that may use it, as in its /etc/nvme/hostnqn.")
    List<String> hosts = new ArrayList<>();

    @Option(names = "--group", paramLabel = "GROUP", description = "A group whose hosts may use it.")
    List<String> groups = new ArrayList<>();

    @Option(names = "--from", paramLabel = "VOLUME[@SNAPSHOT]", description = "Make it a clone.")
    @Nullable
    String from;

    @Option(names = "--image", paramLabel = "FILE", description = "Fill it from a raw image, or from a backup's .tar.")
    @Nullable
    Path image;

    @Mixin
    NewVolume options = new NewVolume();

    @Mixin
    HostPaths.Choice choice = new HostPaths.Choice();

    @Override
    protected void run() {
        hosts.replaceAll(Fields::trim);
        if (hosts.isEmpty() && groups.isEmpty()) {
            throw Failure.usage("name who may use the disk, with --host or --group");
        } else if (from != null && image != null) {
            throw Failure.usage("--from and --image cannot be used together");
        }
        Node volume = api().find(Client.path("volumes", name)).object();
        List<Node> users = volume.list("status", "usedBy");
        Node subsystem = users.isEmpty()
                ? Node.NOTHING
                : api().get(Client.path("subsystems", users.getFirst().text("subsystem")));
        // Two targets may each have a volume of this name, and a host must not take them for one subsystem.
        String nqn = subsystem.exists()
                ? subsystem.text("nqn")
                : NQN_PREFIX + name + ":"
                        + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt());
        if (MoveClaim.on(volume).isPresent()) {
            throw Failure.refused(name + " is being moved; finish that, or abort it");
        }
        Node access = accessTo(nqn, subsystem);
        if (subsystem.exists()) {
            checkRepeated(volume, subsystem);
        } else {
            // So that a slip in a host's name leaves no volume behind.
            merge(access, "&dryRun=true");
            provide(volume);
            Node backend = Node.object().with("type", "volume").with("volume", name);
            access = access.with(
                    "namespaces", List.of(Node.object().with("nsid", 1).with("backend", backend)));
        }
        HostPaths paths = new HostPaths(api(), terminal());
        List<Node> listeners = paths.listenersOf(subsystem, choice);
        merge(access, "");
        show(
                nqn,
                users.isEmpty() ? 1 : users.getFirst().number("nsid"),
                paths.commands(
                        listeners, choice, nqn, hosts.size() == 1 && groups.isEmpty() ? hosts.getFirst() : null));
    }

    private Node accessTo(String nqn, Node present) {
        List<String> allGroups = Stream.concat(present.texts("hostGroups").stream(), groups.stream())
                .distinct()
                .toList();
        return Node.object()
                .with("nqn", nqn)
                .with("hosts", hosts.stream().distinct().toList())
                .with("hostGroups", allGroups.isEmpty() ? null : allGroups);
    }

    private void merge(Node subsystem, String more) {
        api().put("/config?merge=true" + more, Node.object().with("subsystems", List.of(subsystem)));
    }

    private boolean makesVolume() {
        return options.size != null || from != null || image != null;
    }

    /** A name that is taken must not give one host another's disk. */
    private void checkRepeated(Node volume, Node subsystem) {
        boolean sameHosts = subsystem.list("hosts").stream()
                        .map(host -> host.text("hostNqn"))
                        .toList()
                        .containsAll(hosts)
                && subsystem.texts("hostGroups").containsAll(groups);
        if (makesVolume() && !(sameHosts && fits(volume))) {
            throw taken();
        } else if (makesVolume()) {
            terminal().note(name + " was there already, and keeps its data.");
        } else if (!sameHosts && subsystem.list("namespaces").size() > 1) {
            throw Failure.refused(name + " shares the subsystem " + subsystem.text("nqn")
                    + " with other disks, which a new host would get too");
        }
    }

    private boolean fits(Node volume) {
        return (options.size == null || Sizes.bytes("--size", options.size) == volume.number("size"))
                && (options.pool == null || options.pool.equals(volume.text("pool")))
                && (options.blockSize == null || options.blockSize == volume.number("blockSize"))
                && (image == null
                        || options.size != null
                        || ImageFile.at(image).diskBytes(options.blockSize) == volume.number("size"))
                && (from == null || ImageName.parse(from).asSource().equals(volume.at("source")));
    }

    private Failure taken() {
        return Failure.refused(
                "the volume " + name
                        + " exists already; choose another name, or leave out --size, --from and --image to export it as it is");
    }

    private void provide(Node present) {
        ImageName volume = new ImageName(name, null);
        boolean stored = present.exists() && !Set.of("copying", "failed").contains(present.text("status", "state"));
        if (!makesVolume()) {
            if (!present.exists()) {
                throw new Failure(
                        Failure.Exit.NOT_FOUND,
                        "there is no volume " + name + "; make it with --size, --from or --image");
            }
            Images.of(this).awaitReady(volume, Images.requireFinished(present));
        } else if (image != null && (!present.exists() || Images.awaitsRestore(present))) {
            Images.of(this).restore(volume, present, ImageFile.at(image), options);
        } else if (image == null && !stored) {
            Images.of(this)
                    .copy(
                            volume,
                            options.spec().with("source", from == null ? null : CloneCommand.sourceOf(api(), from)));
        } else if (image != null
                || from != null
                || !fits(Images.requireFinished(present))
                || !present.text("status", "allocatedBytes").equals("0")) {
            throw taken();
        }
    }

    private void show(String nqn, long nsid, List<String> commands) {
        for (String host : hosts) {
            if (api().find(Client.path("hosts", host)).object().is("authRequired")) {
                terminal().note(host + " has a key, so it must add --dhchap-secret.");
            }
        }
        terminal()
                .result(
                        Node.object()
                                .with("volume", name)
                                .with("subsystem", nqn)
                                .with("nsid", nsid)
                                .with("connect", commands),
                        () -> {
                            terminal().note(name + " is exported. On the host, run:");
                            commands.forEach(terminal()::line);
                        });
    }
}
