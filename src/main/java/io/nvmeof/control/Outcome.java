package io.nvmeof.control;

import io.nvmeof.config.edit.Proposal;
import io.nvmeof.drive.Handover.KeptFile;
import java.util.List;

/**
 * What a change did, or in a dry run would do.
 *
 * @param kept the files that a purge did not delete
 */
public record Outcome(Proposal change, List<KeptFile> kept) {}
