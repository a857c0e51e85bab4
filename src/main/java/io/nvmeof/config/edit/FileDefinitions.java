package io.nvmeof.config.edit;

import static io.nvmeof.config.ConfigException.invalid;
import static io.nvmeof.config.ConfigException.quote;

import io.nvmeof.config.ConfigException;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.Owned;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.spec.ConfigSpec;
import io.nvmeof.config.spec.HostSpec;
import io.nvmeof.config.spec.ListenerSpec;
import io.nvmeof.config.spec.NamespaceSpec;
import io.nvmeof.config.spec.ReferralSpec;
import io.nvmeof.config.spec.SubsystemSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Makes a draft hold exactly what the configuration files define, beside what the API made. */
public final class FileDefinitions {
    private final Draft draft;
    private final Set<String> files;
    private final Map<String, String> listeners = new HashMap<>();
    private final Map<String, String> referrals = new HashMap<>();
    private final Map<String, String> subsystems = new HashMap<>();
    private final Map<NamespaceKey, String> namespaces = new HashMap<>();
    private final Map<ObjectKey, String> hosts = new HashMap<>();
    private final Set<String> releasedFiles = new TreeSet<>();

    private FileDefinitions(Draft draft, Set<String> files) {
        this.draft = draft;
        this.files = files;
    }

    /** Applies every listed file, by path, in order. */
    public static void apply(Draft draft, SequencedMap<String, ConfigSpec> files) {
        FileDefinitions definitions = new FileDefinitions(draft, files.keySet());
        files.forEach((file, spec) -> {
            try {
                definitions.add(file, spec);
            } catch (ConfigException e) {
                throw e.about("in " + file);
            }
        });
        definitions.removeDropped();
        draft.keepLockedHosts();
    }

    private void add(String file, ConfigSpec spec) {
        Takeovers takeovers = new Takeovers(draft, file);
        Draft.forEach("listeners", spec.listeners(), "name", ListenerSpec::name, (name, listener) -> {
            claim(listeners, name, file, "name");
            draft.putListener(name, takeovers.listener(name, listener), file);
        });
        Draft.forEach("referrals", spec.referrals(), "name", ReferralSpec::name, (name, referral) -> {
            claim(referrals, name, file, "name");
            draft.putReferral(name, takeovers.referral(name, referral), file);
        });
        Draft.forEach("subsystems", spec.subsystems(), "nqn", SubsystemSpec::nqn, (nqn, subsystem) -> {
            addOwnFields(file, nqn, subsystem, takeovers);
            addMembers(file, nqn, subsystem, takeovers);
        });
    }

    private void addOwnFields(String file, String nqn, SubsystemSpec subsystem, Takeovers takeovers) {
        String first = subsystems.putIfAbsent(nqn, file);
        if (first != null && !subsystem.hasOnlyMembers()) {
            throw invalid(
                    "nqn", quote(nqn) + " is defined in " + first + "; a later file may only add namespaces and hosts");
        }
        SubsystemConfig old = draft.subsystems.get(nqn);
        boolean addsToTheApis = old != null && old.file() == null && subsystem.hasOnlyMembers();
        if (first == null && !addsToTheApis) {
            draft.putOwnFields(nqn, takeovers.subsystem(nqn, subsystem), file);
        }
    }

    private void addMembers(String file, String nqn, SubsystemSpec subsystem, Takeovers takeovers) {
        List<NamespaceSpec> ownNamespaces = new ArrayList<>();
        Draft.forEach("namespaces", subsystem.namespaces(), "nsid", NamespaceSpec::nsid, (nsid, namespace) -> {
            claim(namespaces, new NamespaceKey(nqn, nsid), file, "nsid");
            ownNamespaces.add(takeovers.namespace(new NamespaceKey(nqn, nsid), namespace));
        });
        List<HostSpec> ownHosts = new ArrayList<>();
        Draft.forEach("hosts", subsystem.hosts(), "hostNqn", HostSpec::hostNqn, (hostNqn, host) -> {
            claim(hosts, ObjectKey.ofHost(nqn, hostNqn), file, "hostNqn");
            ownHosts.add(takeovers.host(nqn, hostNqn, host));
        });
        draft.putMembers(nqn, subsystem.withMembers(ownNamespaces, ownHosts), file, false);
    }

    private static <K> void claim(Map<K, String> claims, K key, String file, String field) {
        String first = claims.putIfAbsent(key, file);
        if (first != null) {
            throw invalid(field, "is already defined in " + first);
        }
    }

    private void removeDropped() {
        removeDropped(draft.listeners, listeners::containsKey);
        removeDropped(draft.referrals, referrals::containsKey);
        for (String nqn : List.copyOf(draft.subsystems.keySet())) {
            draft.editMembers(nqn, (ownNamespaces, ownHosts) -> {
                removeDropped(ownNamespaces, nsid -> namespaces.containsKey(new NamespaceKey(nqn, nsid)));
                removeDropped(ownHosts, hostNqn -> hosts.containsKey(ObjectKey.ofHost(nqn, hostNqn)));
            });
        }
        draft.subsystems.replaceAll((nqn, subsystem) -> {
            boolean dropped =
                    subsystem.file() != null && !subsystems.containsKey(nqn) && files.contains(subsystem.file());
            if (!dropped || !subsystem.hasMembers()) {
                return subsystem;
            }
            draft.warn("subsystem " + quote(nqn) + " is no longer in " + subsystem.file()
                    + ", but stays, open to listed hosts only, because the API added namespaces or hosts to it");
            return subsystem.orphaned();
        });
        removeDropped(draft.subsystems, subsystems::containsKey);
        releasedFiles.forEach(
                file -> draft.warn(file + " is no longer listed; what it defined stays, and now belongs to the API"));
    }

    private <K, T extends Owned<T>> void removeDropped(Map<K, T> objects, Predicate<K> defined) {
        for (Iterator<Map.Entry<K, T>> entries = objects.entrySet().iterator(); entries.hasNext(); ) {
            Map.Entry<K, T> entry = entries.next();
            String file = entry.getValue().file();
            if (file == null || defined.test(entry.getKey())) {
                continue;
            }
            if (files.contains(file)) {
                entries.remove();
            } else {
                // A start with a forgotten setting must not cost the identifiers that hosts know their disks by.
                releasedFiles.add(file);
                entry.setValue(entry.getValue().withFile(null));
            }
        }
    }
}
