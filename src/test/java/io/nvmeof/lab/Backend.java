package io.nvmeof.lab;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/** A namespace's backend, as the API takes it. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Backend(
        String type, @Nullable String path, @Nullable String size) {
    /** A file that the target makes, under {@link Disks#VOLUMES}. */
    public static Backend newFile(String name, String size) {
        return new Backend("file", Disks.VOLUMES + "/" + name, size);
    }

    public static Backend file(String path) {
        return new Backend("file", path, null);
    }

    public static Backend device(String path) {
        return new Backend("device", path, null);
    }

    public static Backend memory(String size) {
        return new Backend("memory", null, size);
    }

    /** The {@code null} backend. */
    public static Backend nothing(String size) {
        return new Backend("null", null, size);
    }
}
