package io.nvmeof.config;

import org.jspecify.annotations.Nullable;

/** An object that belongs either to the API or to one configuration file. */
public interface Owned<T extends Owned<T>> {
    /** The path of the file that defines this object; null if the API made it. */
    @Nullable
    String file();

    T withFile(@Nullable String file);
}
