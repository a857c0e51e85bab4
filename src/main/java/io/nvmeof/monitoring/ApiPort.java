package io.nvmeof.monitoring;

import io.quarkus.vertx.http.DomainSocketServerStart;
import io.quarkus.vertx.http.HttpServerStart;
import io.quarkus.vertx.http.HttpsServerStart;
import jakarta.enterprise.event.ObservesAsync;
import jakarta.inject.Singleton;

/** Whether the API takes requests. Quarkus opens the management port first, and a script that waits there must not be early. */
@Singleton
final class ApiPort {
    private volatile boolean open;

    boolean isOpen() {
        return open;
    }

    void opened(@ObservesAsync HttpServerStart event) {
        opened();
    }

    void opened(@ObservesAsync HttpsServerStart event) {
        opened();
    }

    void opened(@ObservesAsync DomainSocketServerStart event) {
        opened();
    }

    private synchronized void opened() {
        if (!open) {
            open = true;
            SystemdNotice.sendReady();
        }
    }
}
