package io.nvmeof.app;

import io.nvmeof.config.BackendConfig;
import io.nvmeof.config.BackendType;
import io.nvmeof.config.DiscoveryScope;
import io.nvmeof.config.HostConfig;
import io.nvmeof.config.HostKeys;
import io.nvmeof.config.Identifiers;
import io.nvmeof.config.ListenerConfig;
import io.nvmeof.config.Memo;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.ReferralConfig;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.edit.Changes;
import io.nvmeof.config.spec.BackendSpec;
import io.nvmeof.config.spec.ConfigSpec;
import io.nvmeof.config.spec.HostSpec;
import io.nvmeof.config.spec.KeySpec;
import io.nvmeof.config.spec.ListenerSpec;
import io.nvmeof.config.spec.NamespaceSpec;
import io.nvmeof.config.spec.ReferralSpec;
import io.nvmeof.config.spec.SubsystemSpec;
import io.nvmeof.config.store.ConfigStore;
import io.nvmeof.config.store.DiskFile;
import io.nvmeof.config.store.DiskRecord;
import io.nvmeof.config.store.Evidence;
import io.nvmeof.config.store.Inode;
import io.nvmeof.config.store.KnownDisksFile;
import io.nvmeof.config.store.ReservationFiles;
import io.nvmeof.control.ConnectionView;
import io.nvmeof.control.Statuses;
import io.nvmeof.core.ControllerStatus;
import io.nvmeof.core.counters.Traffic;
import io.nvmeof.nvme.AnaState;
import io.nvmeof.nvme.DhchapGroup;
import io.nvmeof.nvme.DhchapHash;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.transport.DeviceStatus;
import io.nvmeof.volume.Handover.KeptFile;
import io.nvmeof.volume.StorageSurvey;
import io.quarkus.runtime.annotations.RegisterForReflection;

/** The records that Jackson reads or writes, for a native image. Nested types are included. */
@RegisterForReflection(
        targets = {
            AnaState.class,
            BackendConfig.class,
            BackendSpec.class,
            BackendType.class,
            Changes.Change.class,
            ConfigSpec.class,
            ConfigStore.Stored.class,
            ConnectionView.class,
            ControllerStatus.QueueStatus.class,
            Traffic.class,
            DeviceStatus.Port.class,
            DhchapGroup.class,
            DhchapHash.class,
            DiscoveryScope.class,
            DiskFile.class,
            DiskRecord.class,
            Evidence.class,
            HostConfig.class,
            HostKeys.class,
            HostSpec.class,
            Identifiers.class,
            Inode.class,
            KeySpec.class,
            KnownDisksFile.Stored.class,
            ListenerConfig.class,
            ListenerSpec.class,
            Memo.class,
            NamespaceConfig.class,
            NamespaceSpec.class,
            ObjectKey.class,
            KeptFile.class,
            ReferralConfig.class,
            ReferralSpec.class,
            ReservationFiles.class,
            Statuses.class,
            StorageSurvey.class,
            SubsystemConfig.class,
            SubsystemSpec.class,
            TransportType.class
        },
        ignoreNested = false)
final class JsonTypes {
    private JsonTypes() {}
}
