package io.nvmeof.api;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.ImageKey;
import io.nvmeof.config.PoolConfig;
import io.nvmeof.config.Pools;
import io.nvmeof.config.VolumeConfig;
import io.nvmeof.config.format.Documents;
import io.nvmeof.control.ControlPlane;
import io.nvmeof.pool.Jobs;
import io.nvmeof.pool.PoolSurvey;
import io.nvmeof.pool.backup.Uploads;
import jakarta.inject.Singleton;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Pools, volumes and snapshots as a GET shows them, with the copies and uploads that are under way. It asks the pools. */
@Singleton
record ImageViews(ControlPlane control, PoolSurvey survey, Jobs jobs, Uploads uploads) {
    private static final PoolSurvey.OfImage NOT_YET =
            new PoolSurvey.OfImage("copying", null, null, null, null, null, null, null);

    ObjectNode of(PoolConfig pool) {
        return Documents.tree(pool.spec())
                .putPOJO("status", survey.of(pool, control.configuration().pools()));
    }

    /** Nothing for an image that is neither there nor being made. */
    Optional<ObjectNode> of(ImageKey key) {
        return all(pools -> Stream.of(key).filter(pools::has), key::equals).findAny();
    }

    Stream<ObjectNode> volumes() {
        return all(pools -> pools.volumes().values().stream().map(VolumeConfig::key), key -> key.snapshot() == null);
    }

    Stream<ObjectNode> snapshots(String volume) {
        Predicate<ImageKey> ofIt = key -> key.snapshot() != null && key.volume().equals(volume);
        return all(pools -> pools.volume(volume).keys().filter(ofIt), ofIt);
    }

    private Stream<ObjectNode> all(Function<Pools, Stream<ImageKey>> stored, Predicate<ImageKey> ofJobs) {
        // In this order, since a copy that ends is stored first, and forgotten as a job second.
        Map<ImageKey, Jobs.Job> work = jobs.all();
        Configuration config = control.configuration();
        Map<ImageKey, PoolSurvey.OfImage> found =
                survey.of(stored.apply(config.pools()).toList(), config);
        return Stream.concat(found.keySet().stream(), work.keySet().stream().filter(ofJobs))
                .distinct()
                .sorted(Comparator.comparing(ImageKey::label))
                .map(key -> {
                    Jobs.Job job = work.get(key);
                    PoolSurvey.OfImage status = found.getOrDefault(key, NOT_YET);
                    ObjectNode view = found.containsKey(key)
                            ? Documents.tree(
                                    requireNonNull(key.object().findIn(config)).spec())
                            : asked(key, requireNonNull(job));
                    view.set("status", withUpload(key, Documents.tree(job == null ? status : job.describe(status))));
                    return view;
                });
    }

    private static ObjectNode asked(ImageKey key, Jobs.Job job) {
        return Documents.tree(job.request())
                .put("name", requireNonNullElse(key.snapshot(), key.volume()))
                .without("volumes");
    }

    private ObjectNode withUpload(ImageKey key, ObjectNode status) {
        uploads.of(key.volume())
                .filter(_ -> key.snapshot() == null)
                .ifPresent(upload -> status.putObject("upload")
                        .put("receivedBytes", upload.receivedBytes())
                        .put("totalBytes", upload.totalBytes()));
        return status;
    }
}
