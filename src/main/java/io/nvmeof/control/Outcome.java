package io.nvmeof.control;

import io.nvmeof.config.Configuration;
import java.util.List;

/**
 * What a change did, or in a dry run would do.
 *
 * @param kept the files that a purge did not delete
 */
public record Outcome(Configuration before, Configuration after, List<String> warnings, List<KeptFile> kept) {
    public record KeptFile(String path, String reason) {}
}
