package io.nvmeof.control;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.edit.Proposal;
import io.nvmeof.volume.Handover.KeptFile;
import java.util.List;

/**
 * What a change did, or in a dry run would do.
 *
 * @param kept the files that a purge did not delete
 */
public record Outcome(Configuration before, Configuration after, List<String> warnings, List<KeptFile> kept) {
    static Outcome of(Proposal change, List<KeptFile> kept) {
        return new Outcome(change.before(), change.after(), change.warnings(), kept);
    }
}
