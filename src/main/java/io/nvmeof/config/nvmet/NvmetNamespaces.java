package io.nvmeof.config.nvmet;

import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;
import static java.util.Objects.requireNonNullElse;

import io.nvmeof.config.Identifiers;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.Fields;
import io.nvmeof.config.field.Limits;
import io.nvmeof.config.spec.BackendSpec;
import io.nvmeof.config.spec.NamespaceSpec;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The {@code namespaces} of a file of nvmetcli, each of which must stay the disk that its hosts know. */
record NvmetNamespaces(Draft draft, NvmetBackend.Probe probe) {
    /** Not a field of nvmetcli, which passes over it. */
    private static final String BLOCK_SIZE = "blockSize";

    /** Returns nothing for one that never had a disk. */
    Optional<NamespaceSpec> read(String nqn, NvmetNode namespace) {
        NamespaceKey key = new NamespaceKey(nqn, Fields.required(namespace.pathOf("nsid"), namespace.integer("nsid")));
        NvmetNode device = namespace.group("device");
        boolean enabled = namespace.flag("enable");
        if (!enabled && device.text("path") == null) {
            draft.warn(key + " is disabled and has no device path, so it is not carried over");
            namespace.ignoreAll();
            return Optional.empty();
        }
        if (namespace.group("resv").flag("enable")) {
            draft.warn(namespace.pathOf("resv.enable")
                    + " is set, but any reservation that hosts hold now is not carried over");
        }
        String path;
        NvmetBackend backend;
        Integer blockSize;
        try {
            path = Fields.path("backend.path", device.requiredText("path"));
            backend = probe.at(Path.of(path));
            checkServable(device, path, backend, enabled);
            blockSize = blockSize(key, namespace, path, backend);
        } catch (ConfigException e) {
            throw e.about(key);
        }
        forgetOtherDisk(key, path);
        String nguid = requireNonNullElse(device.text("nguid"), Identifiers.NO_NGUID);
        return Optional.of(new NamespaceSpec(
                key.nsid(),
                new BackendSpec(
                        backend instanceof NvmetBackend.Device ? "device" : "file", path, null, null, null, null),
                blockSize,
                uuid(key, device, nguid),
                nguid,
                Identifiers.NO_EUI64,
                false,
                enabled,
                anaGroup(namespace),
                false,
                null,
                null));
    }

    private static void checkServable(NvmetNode device, String path, NvmetBackend backend, boolean enabled) {
        if (enabled && !backend.exists()) {
            throw invalid(
                    device.pathOf("path"),
                    quote(path) + " does not exist; mount or restore it, correct the path, or remove the namespace");
        }
        if (backend instanceof NvmetBackend.Device found && found.zoned()) {
            throw invalid(
                    device.pathOf("path"),
                    quote(path) + " is a zoned device, and this target has no zoned namespaces; remove the namespace");
        }
    }

    /** Null stands for a device's own. With any other size than hosts had, their partitions and file systems break. */
    private @Nullable Integer blockSize(NamespaceKey key, NvmetNode namespace, String path, NvmetBackend backend) {
        boolean buffered = namespace.flag("buffered_io");
        Integer stated = namespace.integer(BLOCK_SIZE);
        if (stated != null) {
            return stated;
        }
        return switch (backend) {
            // With buffered_io nvmet opens a device as a file in /dev, whose file system has pages for blocks.
            case NvmetBackend.Device _ when buffered -> NamespaceConfig.MAX_BLOCK_SIZE;
            case NvmetBackend.Device _ -> {
                if (probe.isServedBuffered(key, Path.of(path))) {
                    throw blockSizeNeeded(
                            namespace, path, "nvmet serves it with buffered_io, which nvmetcli does not save");
                }
                yield null;
            }
            case NvmetBackend.File file -> {
                int bytes = Math.min(file.inodeBlockBytes(), NamespaceConfig.MAX_BLOCK_SIZE);
                if (!file.exists()) {
                    draft.warn(key + " is disabled and its file is missing; it gets blocks of " + bytes
                            + " bytes, as nvmet gave the files in that folder");
                }
                yield bytes;
            }
            case NvmetBackend.UnknownFile file -> throw blockSizeNeeded(namespace, path, file.reason());
        };
    }

    private static ConfigException blockSizeNeeded(NvmetNode namespace, String path, String reason) {
        return invalid(
                namespace.pathOf(BLOCK_SIZE),
                ("is required, as the block size that nvmet gave %s is not in the file or on the disk: %s. Run"
                                + " 'blockdev --getss' on a host's disk, and add the result as \"%s\" beside \"nsid\"")
                        .formatted(quote(path), reason, BLOCK_SIZE));
    }

    /** A namespace that had other storage must not lend its block size to the imported one. */
    private void forgetOtherDisk(NamespaceKey key, String path) {
        NamespaceConfig old = draft.before().namespace(key);
        if (old != null && !path.equals(old.backend().path())) {
            draft.delete(key.asObject());
        }
    }

    /** Hosts that outlive nvmet cannot keep such a disk; the others know it by its NGUID, if it has one. */
    private @Nullable String uuid(NamespaceKey key, NvmetNode device, String nguid) {
        if (device.text("uuid") != null) {
            return device.text("uuid");
        }
        draft.warn(key + " has no UUID in the file, so nvmet made one up, and a connected host will remove the disk;"
                + " to keep it, import what 'nvmetcli save' writes while nvmet still runs");
        boolean hasNguid = !Identifiers.hex(device.pathOf("nguid"), nguid, Identifiers.NO_NGUID.length())
                .equals(Identifiers.NO_NGUID);
        return hasNguid ? Identifiers.NO_UUID : null;
    }

    /** nvmetcli saves the group twice, and restores {@code ana_grpid} last. It is 0 if the kernel had no ANA. */
    private static int anaGroup(NvmetNode namespace) {
        Integer nested = namespace.group("ana").integer("grpid");
        int group = requireNonNullElse(namespace.integer("ana_grpid"), requireNonNullElse(nested, 0));
        return group == 0
                ? NamespaceConfig.DEFAULT_ANA_GROUP
                : Fields.inRange(namespace.pathOf("ana_grpid"), group, 1, Limits.ANA_GROUPS);
    }
}
