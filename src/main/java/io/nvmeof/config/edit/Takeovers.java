package io.nvmeof.config.edit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.config.HostConfig;
import io.nvmeof.config.HostProfile;
import io.nvmeof.config.ImageKey;
import io.nvmeof.config.ListenerConfig;
import io.nvmeof.config.Memo;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.Owned;
import io.nvmeof.config.PoolConfig;
import io.nvmeof.config.ReferralConfig;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.VolumeConfig;
import io.nvmeof.config.format.Documents;
import io.nvmeof.config.spec.HostProfileSpec;
import io.nvmeof.config.spec.HostSpec;
import io.nvmeof.config.spec.ListenerSpec;
import io.nvmeof.config.spec.NamespaceSpec;
import io.nvmeof.config.spec.PoolSpec;
import io.nvmeof.config.spec.ReferralSpec;
import io.nvmeof.config.spec.SubsystemSpec;
import io.nvmeof.config.spec.VolumeSpec;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Completes what a file says about an object that it did not make. A field that the file leaves out keeps its value, over
 * every reload, since its default may be wider. Once the file has stated a field, the field is the file's.
 */
record Takeovers(Draft draft, String file) {

    ListenerSpec listener(String name, ListenerSpec stated) {
        return takeOver(
                ObjectKey.ofListener(name),
                stated,
                draft.listeners.get(name),
                old -> ListenerConfig.from(name, stated, old, file));
    }

    ReferralSpec referral(String name, ReferralSpec stated) {
        return takeOver(
                ObjectKey.ofReferral(name),
                stated,
                draft.referrals.get(name),
                old -> ReferralConfig.from(name, stated, old, file));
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
        return complete(key, stated);
    }

    NamespaceSpec namespace(ObjectKey key, NamespaceSpec stated) {
        NamespaceKey place = key.namespace();
        return takeOver(
                key,
                stated,
                draft.before().namespace(place),
                old -> NamespaceConfig.from(place.nsid(), stated, old, draft.pools, file));
    }

    HostSpec host(ObjectKey key, HostSpec stated) {
        HostSpec keyless = stated.withKeys(null, null);
        HostConfig present = draft.before().host(key.subsystem(), key.name());
        return takeOver(key, keyless, present, old -> HostConfig.from(key.name(), keyless, old, draft.now, file))
                .withKeys(stated.dhchapKey(), stated.dhchapControllerKey());
    }

    HostProfileSpec profile(ObjectKey key, HostProfileSpec stated) {
        HostProfileSpec keyless = stated.withKeys(null, null);
        HostProfile present = draft.policies.hosts().get(key.name());
        return takeOver(key, keyless, present, old -> HostProfile.from(key.name(), keyless, old, draft.now, file))
                .withKeys(stated.dhchapKey(), stated.dhchapControllerKey());
    }

    private <S extends Record, T extends Owned<T>> S takeOver(
            ObjectKey key, S stated, @Nullable T old, UnaryOperator<T> alone) {
        if (old != null && old.file() == null) {
            inherit(key, stated, old.spec(), alone.apply(old).spec());
        }
        return complete(key, stated);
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

    private <S extends Record> S complete(ObjectKey key, S stated) {
        Memo memo = draft.memos.of(key);
        if (memo.inherited() == null) {
            return stated;
        }
        ObjectNode fields = Documents.tree(stated);
        ObjectNode kept = memo.inherited().deepCopy();
        fields.fieldNames().forEachRemaining(kept::remove);
        draft.memos.put(memo.withInherited(kept));
        return Documents.rebind(stated, fields.setAll(kept));
    }

    PoolSpec pool(String name, PoolSpec stated) {
        PoolSpec keyless = stated.withKey(null);
        return takeOver(
                        ObjectKey.ofPool(name),
                        keyless,
                        draft.pools.byName().get(name),
                        old -> PoolConfig.from(name, keyless, old, file))
                .withKey(stated.key());
    }

    VolumeSpec volume(String name, VolumeSpec stated) {
        return takeOver(
                new ImageKey(name, null).object(),
                stated,
                draft.pools.volumes().get(name),
                old -> VolumeConfig.from(name, stated, old, draft.pools, file));
    }
}
