package io.nvmeof.drive;

import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** How a change is made. */
public enum ChangeOption {
    /** Check everything that can be checked without touching a backend, and change nothing. */
    DRY_RUN,
    /** Delete the files that the target made for the namespaces that go. */
    PURGE,
    /** Delete the image of a volume that goes, although the target did not make it. */
    PURGE_ADOPTED,
    /** Leave the image of a volume that goes, and its snapshots. */
    KEEP_IMAGE,
    /** Delete a volume although it has snapshots, and those with it. */
    FORCE,
    /** Accept a new, disabled namespace or an existing volume whose data is missing, so that an import keeps its identifiers. */
    KEEP_MISSING_DISABLED,
    /** Close and open the backends of the named namespaces, and forget their faults. */
    REOPEN,
    /** The same, and take what lies at their paths as their disks. */
    ADOPT;

    public static Optional<ChangeOption> renewalIn(Set<ChangeOption> options) {
        return Stream.of(ADOPT, REOPEN).filter(options::contains).findFirst();
    }
}
