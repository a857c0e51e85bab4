package io.nvmeof.config.edit;

import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;

import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.field.Fields;
import io.nvmeof.config.field.Secrets;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Refuses an NQN that is more likely a slip than a name. Only one that is new to its place is checked, so that what is
 * stored can still be shown, put back and deleted.
 */
final class Nqns {
    private record Slip(Pattern pattern, String problem) {
        Slip(String pattern, String problem) {
            this(Pattern.compile(pattern), problem);
        }
    }

    private static final List<Slip> SLIPS = List.of(
            new Slip(
                    "^[\\p{Pi}\\p{Pf}\u201a\u201e]|[\\p{Pi}\\p{Pf}](?:$|\\h-\\h)",
                    "is in curly quotes; use straight ones, or none"),
            new Slip("^([\"'`]).*\\1$|^\\[.*]$", "has quotes or brackets as part of the name; remove them"),
            new Slip("^[\"'][^\"']*$|^[^\"']*[\"']$", "has a quote at one end only"),
            new Slip(
                    "(?i)^-*hostNqn[:=]|^nqn[:=]nqn\\.",
                    "starts with the name of a field; write the NQN alone, or a space after the colon"),
            new Slip(
                    ",\\h|,$|[,;\\h]-?nqn\\.\\d",
                    "looks like several names, with a comma or a missing dash; give each an entry of its own"),
            new Slip(
                    "^\\p{Pd}(?:\\h|nqn\\.)",
                    "starts with a dash; an entry of a list starts with '-' and a plain space"),
            new Slip("[\u00ad\u200b\u2060\ufeff]", "has an invisible character, as pasted text may; type it again"));

    private Nqns() {}

    static void checkNewHosts(@Nullable NamespaceConfig old, NamespaceConfig next) {
        Set<String> known = old == null || old.hosts() == null ? Set.of() : new HashSet<>(old.hosts());
        if (next.hosts() != null) {
            next.hosts().stream().filter(host -> !known.contains(host)).forEach(host -> checkNew("hosts", host));
        }
    }

    static void checkNew(String field, String nqn) {
        Secrets.refuseIn(field, Fields.nqn(field, nqn));
        for (Slip slip : SLIPS) {
            if (slip.pattern().matcher(nqn).find()) {
                throw invalid(field, quote(nqn) + " " + slip.problem());
            }
        }
    }
}
