package io.nvmeof.api;

import io.nvmeof.drive.StorageSurvey;
import io.nvmeof.http.Refusal;
import io.nvmeof.http.SharedWork;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Surveys the storage roots once for all who are waiting. One survey each would take the disk workers from changes. */
@Singleton
final class Surveys {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final SharedWork<List<StorageSurvey.Root>> work;

    @Inject
    Surveys(StorageSurvey storage) {
        this(storage::survey, PATIENCE);
    }

    Surveys(Supplier<List<StorageSurvey.Root>> survey, Duration patience) {
        work = new SharedWork<>(SharedWork.thread("nvmeof-survey"), patience, survey::get);
    }

    /** Waits for a survey that begins after this call. */
    List<StorageSurvey.Root> next() {
        try {
            return work.next().join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof TimeoutException ? new Refusal(503, "the storage roots do not answer") : e;
        }
    }
}
