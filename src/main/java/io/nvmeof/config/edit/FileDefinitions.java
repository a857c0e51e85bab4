package io.nvmeof.config.edit;

import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;

import io.nvmeof.config.HostProfile;
import io.nvmeof.config.ImageKey;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.Owned;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.spec.ConfigSpec;
import io.nvmeof.config.spec.HostProfileSpec;
import io.nvmeof.config.spec.HostSpec;
import io.nvmeof.config.spec.ListenerSpec;
import io.nvmeof.config.spec.NamespaceSpec;
import io.nvmeof.config.spec.PoolSpec;
import io.nvmeof.config.spec.ReferralSpec;
import io.nvmeof.config.spec.SubsystemSpec;
import io.nvmeof.config.spec.VolumeSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;

/** Makes a draft hold exactly what the configuration files define, beside what the API made. */
public final class FileDefinitions {
    private final Draft draft;
    private final Set<String> files;
    private final Map<ObjectKey, String> definedIn = new HashMap<>();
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
            claim(ObjectKey.ofListener(name), file, "name");
            draft.putListener(name, takeovers.listener(name, listener), file);
        });
        Draft.forEach("referrals", spec.referrals(), "name", ReferralSpec::name, (name, referral) -> {
            claim(ObjectKey.ofReferral(name), file, "name");
            draft.putReferral(name, takeovers.referral(name, referral), file);
        });
        Draft.forEach("pools", spec.pools(), "name", PoolSpec::name, (name, pool) -> {
            claim(ObjectKey.ofPool(name), file, "name");
            new PoolEdits(draft).putPool(name, takeovers.pool(name, pool), file);
        });
        Draft.forEach("volumes", spec.volumes(), "name", VolumeSpec::name, (name, volume) -> {
            claim(new ImageKey(name, null).object(), file, "name");
            if (volume.namespace() != null) {
                throw invalid("namespace", "is for a single request; in a file, give the volume a path");
            }
            new PoolEdits(draft).putVolume(name, takeovers.volume(name, volume), file);
        });
        Draft.forEach("hosts", spec.hosts(), "hostNqn", HostProfileSpec::hostNqn, (hostNqn, host) -> {
            new PolicyEdits(draft)
                    .putHost(
                            hostNqn,
                            takeovers.profile(claim(ObjectKey.ofHostProfile(hostNqn), file, "hostNqn"), host),
                            file);
        });
        Draft.forEach("subsystems", spec.subsystems(), "nqn", SubsystemSpec::nqn, (nqn, subsystem) -> {
            addOwnFields(file, nqn, subsystem, takeovers);
            addMembers(file, nqn, subsystem, takeovers);
        });
    }

    private void addOwnFields(String file, String nqn, SubsystemSpec subsystem, Takeovers takeovers) {
        String first = definedIn.putIfAbsent(ObjectKey.ofSubsystem(nqn), file);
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
            ownNamespaces.add(takeovers.namespace(claim(ObjectKey.ofNamespace(nqn, nsid), file, "nsid"), namespace));
        });
        List<HostSpec> ownHosts = new ArrayList<>();
        Draft.forEach("hosts", subsystem.hosts(), "hostNqn", HostSpec::hostNqn, (hostNqn, host) -> {
            ownHosts.add(takeovers.host(claim(ObjectKey.ofHost(nqn, hostNqn), file, "hostNqn"), host));
        });
        draft.putMembers(nqn, subsystem.withMembers(ownNamespaces, ownHosts), file, false);
    }

    private ObjectKey claim(ObjectKey key, String file, String field) {
        String first = definedIn.putIfAbsent(key, file);
        if (first != null) {
            throw invalid(field, "is already defined in " + first);
        }
        return key;
    }

    private void removeDropped() {
        removeDropped(draft.listeners, ObjectKey::ofListener);
        removeDropped(draft.referrals, ObjectKey::ofReferral);
        new PoolEdits(draft).releaseAllBut(definedIn.keySet());
        removeDroppedProfiles();
        for (String nqn : List.copyOf(draft.subsystems.keySet())) {
            draft.editMembers(nqn, (ownNamespaces, ownHosts) -> {
                removeDropped(ownNamespaces, nsid -> ObjectKey.ofNamespace(nqn, nsid));
                removeDropped(ownHosts, hostNqn -> ObjectKey.ofHost(nqn, hostNqn));
            });
        }
        Map<String, SubsystemConfig> staying = new TreeMap<>(draft.subsystems);
        staying.replaceAll((nqn, subsystem) -> {
            ObjectKey key = ObjectKey.ofSubsystem(nqn);
            if (definedIn.containsKey(key)
                    || subsystem.file() == null
                    || !files.contains(subsystem.file())
                    || !subsystem.hasMembers()) {
                return subsystem;
            }
            draft.warn(key + " is no longer in " + subsystem.file()
                    + ", but stays, open to listed hosts only, because the API added namespaces or hosts to it");
            return subsystem.orphaned();
        });
        removeDropped(staying, ObjectKey::ofSubsystem);
        List<String> gone = draft.subsystems.keySet().stream()
                .filter(nqn -> !staying.containsKey(nqn))
                .toList();
        draft.subsystems = draft.subsystems.changed(gone, List.of());
        staying.values().forEach(draft::keep);
        releasedFiles.forEach(
                file -> draft.warn(file + " is no longer listed; what it defined stays, and now belongs to the API"));
    }

    private void removeDroppedProfiles() {
        Map<String, HostProfile> staying = new HashMap<>(draft.policies.hosts());
        removeDropped(staying, ObjectKey::ofHostProfile);
        for (HostProfile host : draft.policies.hosts().values()) {
            HostProfile next = staying.get(host.hostNqn());
            if (next == null) {
                new PolicyEdits(draft).leaveOut(host);
            } else {
                draft.policies = draft.policies.with(next);
            }
        }
    }

    private <K, T extends Owned<T>> void removeDropped(Map<K, T> objects, Function<K, ObjectKey> keyOf) {
        Map.copyOf(objects).forEach((name, object) -> {
            String file = object.file();
            if (file == null || definedIn.containsKey(keyOf.apply(name))) {
                return;
            }
            if (files.contains(file)) {
                objects.remove(name);
            } else {
                // A start with a forgotten setting must not cost the identifiers that hosts know their disks by.
                releasedFiles.add(file);
                objects.put(name, object.withFile(null));
            }
        });
    }
}
