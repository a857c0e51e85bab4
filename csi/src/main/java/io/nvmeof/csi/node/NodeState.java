package io.nvmeof.csi.node;

import static io.grpc.Status.Code.FAILED_PRECONDITION;
import static io.nvmeof.csi.api.Calls.refuse;

import io.nvmeof.csi.api.HostKeys;
import io.nvmeof.csi.api.NodeId;
import io.nvmeof.csi.api.Publication;
import io.nvmeof.csi.api.Settings;
import io.nvmeof.csi.api.VolumeId;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a node keeps on its own disk: its secret, and the formats that it has begun. */
@Singleton
final class NodeState {
    private static final Pattern SECRET = Pattern.compile("1 ([0-9a-f]{64})\n");

    private final Settings settings;

    NodeState(Settings settings) {
        this.settings = settings;
    }

    String nodeName() {
        return settings.nodeName().orElseThrow(() -> refuse(FAILED_PRECONDITION, "a node needs NVMEOF_CSI_NODE_NAME"));
    }

    NodeId id() throws IOException {
        return NodeId.of(nodeName(), secret());
    }

    /** Its file has the version of its form, and then the secret. */
    synchronized byte[] secret() throws IOException {
        Path file = settings.stateDir().resolve("node-secret");
        if (Files.notExists(file)) {
            Path staged = settings.stateDir().resolve("node-secret.new");
            Files.deleteIfExists(staged);
            Files.createFile(
                    staged, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            Files.writeString(
                    staged, "1 " + HexFormat.of().formatHex(HostKeys.newSecret()) + "\n", StandardOpenOption.SYNC);
            Files.move(staged, file, StandardCopyOption.ATOMIC_MOVE);
            sync(settings.stateDir());
        }
        Matcher content = SECRET.matcher(Files.readString(file));
        if (!content.matches()) {
            throw refuse(
                    FAILED_PRECONDITION, file + " is damaged or from a newer release; drain the node, and delete it");
        }
        return HexFormat.of().parseHex(content.group(1));
    }

    /** By the publication, within which no other node can have had the disk. */
    Format formatOf(VolumeId id, Publication publication) {
        String stem = stemOf(id) + NodeId.publicValueIn(publication.hostNqn());
        return new Format(
                settings.stateDir().resolve(stem + ".begun"),
                settings.stateDir().resolve(stem + ".done"),
                publication.blank());
    }

    void forgetFormats(VolumeId id) throws IOException {
        try (Stream<Path> files = Files.list(settings.stateDir())) {
            for (Path mark : files.filter(file -> file.getFileName().toString().startsWith(stemOf(id)))
                    .toList()) {
                Files.delete(mark);
            }
        }
    }

    private static String stemOf(VolumeId id) {
        return "format-" + id.toString().replace('/', '+') + "@";
    }

    static void sync(Path folder) throws IOException {
        try (FileChannel channel = FileChannel.open(folder)) {
            channel.force(true);
        }
    }
}
