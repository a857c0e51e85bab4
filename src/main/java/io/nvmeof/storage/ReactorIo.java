package io.nvmeof.storage;

import io.nvmeof.reactor.Reactor;

/** What all files and devices use of one reactor. */
record ReactorIo(IoEngine engine, Splitter splitter) {
    ReactorIo(Reactor reactor, IoEngine engine) {
        this(engine, new Splitter(reactor));
    }
}
