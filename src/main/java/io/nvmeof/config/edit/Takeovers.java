package io.nvmeof.config.edit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.config.HostConfig;
import io.nvmeof.config.ListenerConfig;
import io.nvmeof.config.Memo;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.ReferralConfig;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.format.Documents;
import io.nvmeof.config.spec.HostSpec;
import io.nvmeof.config.spec.ListenerSpec;
import io.nvmeof.config.spec.NamespaceSpec;
import io.nvmeof.config.spec.ReferralSpec;
import io.nvmeof.config.spec.SubsystemSpec;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Completes what a file says about an object that it did not make. A field that the file leaves out keeps its value, over
 * every reload, since its default may be wider. Once the file has stated a field, the field is the file's.
 */
final class Takeovers {
    private final Draft draft;
    private final String file;

    Takeovers(Draft draft, String file) {
        this.draft = draft;
        this.file = file;
    }

    ListenerSpec listener(String name, ListenerSpec stated) {
        ObjectKey key = ObjectKey.ofListener(name);
        ListenerConfig old = draft.listeners.get(name);
        if (old != null && old.file() == null) {
            inherit(
                    key,
                    stated,
                    old.spec(),
                    ListenerConfig.from(name, stated, old, file).spec());
        }
        return complete(key, stated, ListenerSpec.class);
    }

    ReferralSpec referral(String name, ReferralSpec stated) {
        ObjectKey key = ObjectKey.ofReferral(name);
        ReferralConfig old = draft.referrals.get(name);
        if (old != null && old.file() == null) {
            inherit(
                    key,
                    stated,
                    old.spec(),
                    ReferralConfig.from(name, stated, old, file).spec());
        }
        return complete(key, stated, ReferralSpec.class);
    }

    /** Returns the subsystem's own fields. */
    SubsystemSpec subsystem(String nqn, SubsystemSpec withMembers) {
        ObjectKey key = ObjectKey.ofSubsystem(nqn);
        SubsystemSpec stated = withMembers.withMembers(null, null);
        SubsystemConfig present = draft.subsystems.get(nqn);
        SubsystemConfig old = present != null ? present : draft.memos.of(key).subsystem();
        if (old != null) {
            SubsystemSpec alone = SubsystemConfig.from(nqn, stated, old, file).ownSpec();
            if (present != null && present.file() == null) {
                inherit(key, stated, old.ownSpec(), alone);
            } else if (stated.hasOnlyMembers() && old.file() != null && !file.equals(old.file())) {
                // This file only added to it, and the one that defined it is away.
                inherit(key, stated, old.orphaned().ownSpec(), alone);
            }
        }
        return complete(key, stated, SubsystemSpec.class);
    }

    NamespaceSpec namespace(NamespaceKey place, NamespaceSpec stated) {
        ObjectKey key = ObjectKey.ofNamespace(place);
        NamespaceConfig old = draft.before().namespace(place);
        if (old != null && old.file() == null) {
            inherit(
                    key,
                    stated,
                    old.spec(),
                    NamespaceConfig.from(place.nsid(), stated, old, file).spec());
        }
        return complete(key, stated, NamespaceSpec.class);
    }

    HostSpec host(String nqn, String hostNqn, HostSpec stated) {
        ObjectKey key = ObjectKey.ofHost(nqn, hostNqn);
        HostSpec keyless = stated.withKeys(null, null);
        HostConfig old = draft.before().host(nqn, hostNqn);
        if (old != null && old.file() == null) {
            inherit(
                    key,
                    keyless,
                    old.spec(),
                    HostConfig.from(hostNqn, keyless, old, draft.now, file).spec());
        }
        return complete(key, keyless, HostSpec.class).withKeys(stated.dhchapKey(), stated.dhchapControllerKey());
    }

    /** @param alone what the object would be if it were given only what is stated */
    private void inherit(ObjectKey key, Record stated, Record old, Record alone) {
        ObjectNode statedFields = Documents.tree(stated);
        ObjectNode defaults = Documents.tree(alone);
        ObjectNode kept = Documents.tree(old);
        kept.properties()
                .removeIf(field ->
                        statedFields.has(field.getKey()) || field.getValue().equals(defaults.get(field.getKey())));
        draft.memos.put(draft.memos.of(key).withInherited(kept));
        if (!kept.isEmpty()) {
            draft.warn(key + " now belongs to " + file + ", and keeps what that file does not state: "
                    + kept.propertyStream().map(Map.Entry::getKey).collect(Collectors.joining(", ")));
        }
    }

    private <S extends Record> S complete(ObjectKey key, S stated, Class<S> type) {
        Memo memo = draft.memos.of(key);
        if (memo.inherited() == null) {
            return stated;
        }
        ObjectNode fields = Documents.tree(stated);
        ObjectNode kept = memo.inherited().deepCopy();
        fields.fieldNames().forEachRemaining(kept::remove);
        draft.memos.put(memo.withInherited(kept));
        return Documents.bind(fields.setAll(kept), type);
    }
}
