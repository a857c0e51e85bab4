package io.nvmeof.control;

import static io.nvmeof.config.field.ConfigException.conflict;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.edit.Proposal;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.sys.Descriptors;
import java.math.BigInteger;

/**
 * Refuses more memory backends than there is room for, and more open files and devices than the next start could open
 * while it also serves its ports. Over a limit, as after it was lowered, every change but one that adds goes through.
 */
public record BackendLimits(long memoryBytes, Descriptors descriptors, int reactors) {
    public void check(Proposal proposal) {
        long bytes = memoryIn(proposal.after());
        if (bytes > memoryBytes && bytes > memoryIn(proposal.before())) {
            throw conflict("memory backends would hold " + bytes + " bytes in all; NVMEOF_MEMORY_BACKEND_LIMIT is "
                    + memoryBytes);
        }
        long open = openIn(proposal.after());
        long most = descriptors.backends(reactors);
        if (open > most && open > openIn(proposal.before())) {
            throw ConfigException.notStored(
                    "%d files and devices would be open, and a limit of %d file descriptors has room for %d; %s"
                            .formatted(open, descriptors.limit(), most, Descriptors.REMEDY));
        }
    }

    private static long memoryIn(Configuration config) {
        return config.subsystems()
                .totals()
                .memoryBytes()
                .min(BigInteger.valueOf(Long.MAX_VALUE))
                .longValue();
    }

    private static long openIn(Configuration config) {
        return config.subsystems().totals().openBackends();
    }
}
