package io.nvmeof.tcp;

import io.nvmeof.core.catalog.Route;

/** A connection that has agreed its terms and begun its first command, on its way to a reactor. */
record Arrival(int fd, Route route, Terms terms) {}
