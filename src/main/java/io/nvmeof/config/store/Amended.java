package io.nvmeof.config.store;

import java.util.List;

/** A stored document, and the changes that were stored after it, oldest first. */
public record Amended<D, A>(D document, List<A> amendments) {}
