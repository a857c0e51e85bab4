package io.nvmeof.app;

import io.nvmeof.audit.AuditEntry;
import io.nvmeof.config.edit.Changes;
import io.nvmeof.config.spec.ConfigSpec;
import io.nvmeof.config.spec.SnapshotGroupSpec;
import io.nvmeof.config.spec.TokenSpec;
import io.nvmeof.config.store.ChoreFile;
import io.nvmeof.config.store.ConfigStore;
import io.nvmeof.config.store.DiskFile;
import io.nvmeof.config.store.KnownDisksFile;
import io.nvmeof.config.store.ReservationFiles;
import io.nvmeof.control.ConnectionView;
import io.nvmeof.control.Statuses;
import io.nvmeof.drive.Handover.KeptFile;
import io.nvmeof.drive.StorageSurvey;
import io.nvmeof.machine.Finding;
import io.nvmeof.pool.PoolSurvey;
import io.quarkus.runtime.annotations.RegisterForReflection;

/** The records that Jackson reads or writes, for a native image. All that they hold, or that is nested in them, is included. */
@RegisterForReflection(
        targets = {
            AuditEntry.class,
            Changes.Change.class,
            ChoreFile.Stored.class,
            ConfigSpec.class,
            ConfigStore.Amendment.class,
            ConfigStore.Stored.class,
            ConnectionView.class,
            DiskFile.Amendment.class,
            DiskFile.Stored.class,
            Finding.class,
            KnownDisksFile.Amendment.class,
            KnownDisksFile.Stored.class,
            KeptFile.class,
            PoolSurvey.OfImage.class,
            PoolSurvey.OfPool.class,
            ReservationFiles.Stored.class,
            SnapshotGroupSpec.class,
            Statuses.OfDevice.class,
            Statuses.OfHost.class,
            Statuses.OfListener.class,
            Statuses.OfNamespace.class,
            Statuses.OfReferral.class,
            Statuses.OfSubsystem.class,
            Statuses.OfToken.class,
            StorageSurvey.Root.class,
            TokenSpec.class
        },
        registerFullHierarchy = true)
final class JsonTypes {
    private JsonTypes() {}
}
