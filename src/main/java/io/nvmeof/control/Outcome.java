package io.nvmeof.control;

import io.nvmeof.config.Configuration;
import java.util.List;

/** What a change did, or in a dry run would do. */
public record Outcome(Configuration before, Configuration after, List<String> warnings) {}
