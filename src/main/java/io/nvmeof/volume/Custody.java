package io.nvmeof.volume;

import static io.nvmeof.config.ConfigException.conflict;

import io.nvmeof.config.ConfigException;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.store.DiskRecord.Faults;
import io.nvmeof.storage.BlockStore;
import io.nvmeof.volume.identity.FileOrDevice;
import io.nvmeof.volume.identity.Identities;
import org.jspecify.annotations.Nullable;

/** Keeps the record of one {@link Volume}'s disk up to date, from the opening of its backend to the closing. */
final class Custody implements BlockStore.FaultListener {
    static final String REMEDY = "; check the data, then reopen the namespace";

    private final Identities identities;
    private final NamespaceKey key;

    /** What is read here stays the same for the life of a volume. */
    private final NamespaceConfig config;

    private volatile @Nullable ChangeOption renewal;

    Custody(Identities identities, NamespaceKey key, NamespaceConfig config) {
        this.identities = identities;
        this.key = key;
        this.config = config;
    }

    void checkNoLossIsRemembered() {
        String loss = identities.faultsOf(key, config).loss();
        if (loss != null) {
            throw conflict(loss + REMEDY);
        }
    }

    /** Hands a store the failed sync that is remembered, and remembers its own faults. Touches no disk. */
    void watch(BlockStore store) {
        if (!config.readOnly()) {
            if (identities.faultsOf(key, config).syncFailed()) {
                store.failSyncs();
            }
            store.onFault(this);
        }
    }

    @Override
    public void syncFailed() {
        if (renewal != ChangeOption.ADOPT) {
            identities.noteFault(key, config, faults -> new Faults(true, faults.loss()));
        }
    }

    @Override
    public void lost(String how) {
        if (renewal == null) {
            identities.noteFault(key, config, faults -> new Faults(faults.syncFailed(), how));
        }
    }

    /** The operator has the disk opened anew, so what is wrong with it is for that opening to find. */
    void yieldTo(ChangeOption asked) {
        renewal = asked;
    }

    /** No host writes to the store any more. May hang with the disk. */
    void seal(FileOrDevice site, BlockStore store) {
        try {
            PathDriver.followSize(store, 0);
        } catch (ConfigException failing) {
            return;
        }
        if (renewal != ChangeOption.ADOPT && store.loss().isEmpty()) {
            identities.closing(key, config, site);
        }
    }
}
