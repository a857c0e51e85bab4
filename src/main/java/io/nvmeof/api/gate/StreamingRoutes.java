package io.nvmeof.api.gate;

import io.vertx.core.Future;
import io.vertx.ext.web.RoutingContext;

/** Routes whose bodies are too large to be held. They get the request paused, once its token has been checked. */
public interface StreamingRoutes {
    boolean take(RoutingContext context);

    /** Completes on the request's event loop. After a failure, the gate answers. */
    Future<Void> serve(RoutingContext context);
}
