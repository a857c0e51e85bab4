package io.nvmeof.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.api.gate.Call;
import io.nvmeof.api.gate.ETags;
import io.nvmeof.api.gate.Replies;
import io.nvmeof.config.ConfigException;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.format.Documents;
import io.nvmeof.control.ControlPlane;
import io.nvmeof.control.Outcome;
import io.nvmeof.control.Statuses;
import io.nvmeof.volume.ChangeOption;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.Response;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The verbs that every configured object has. Conditions are checked inside the change, so that none can race. */
@Singleton
final class Items {
    private final ControlPlane control;
    private final Statuses statuses;

    Items(ControlPlane control, Statuses statuses) {
        this.control = control;
        this.statuses = statuses;
    }

    Response list(BiFunction<Views, Configuration, Stream<ObjectNode>> members, RoutingContext context) {
        Call.of(context);
        return Replies.ok(members.apply(views(), control.configuration()).iterator());
    }

    <S> Response get(Item<S> item, RoutingContext context) {
        Call.of(context);
        return reply(200, item, control.configuration());
    }

    <S> Response put(Item<S> item, RoutingContext context) {
        Call call = Call.of(context);
        S spec = Documents.bind(call.body(item.maxBodyBytes()), item.specType());
        Outcome outcome = control.change(Set.of(), draft -> {
            call.checkConditions(() -> item.spec(draft.before()));
            item.put(draft, spec);
        });
        return reply(item.spec(outcome.before()) == null ? 201 : 200, item, outcome.after());
    }

    <S> Response patch(Item<S> item, RoutingContext context) {
        Call call = Call.of(context);
        ObjectNode patch = call.body(item.maxBodyBytes());
        Outcome outcome = control.change(Set.of(), draft -> {
            S old = existing(item, draft.before());
            call.checkConditions(() -> old);
            ObjectNode patched = Documents.mergePatch(Documents.tree(item.patchBase(old)), patch);
            item.put(draft, Documents.bind(patched, item.specType()));
        });
        return reply(200, item, outcome.after());
    }

    <S> Response delete(Item<S> item, Call call) {
        Outcome outcome = control.change(call.flag("purge") ? Set.of(ChangeOption.PURGE) : Set.of(), draft -> {
            call.checkConditions(() -> item.spec(draft.before()));
            item.delete(draft);
        });
        return outcome.kept().isEmpty() ? Response.noContent().build() : Replies.ok(Map.of("kept", outcome.kept()));
    }

    /** Has something done to an object that changes none of its fields. */
    <S> Response act(Item<S> item, ChangeOption action, Consumer<Draft> choice, RoutingContext context) {
        Call call = Call.of(context);
        Outcome outcome = control.change(Set.of(action), draft -> {
            S spec = existing(item, draft.before());
            call.checkConditions(() -> spec);
            choice.accept(draft);
        });
        return reply(200, item, outcome.after());
    }

    private <S> Response reply(int status, Item<S> item, Configuration config) {
        String tag = ETags.of(existing(item, config));
        return Replies.json(status, item.view(views(), config))
                .header("ETag", tag)
                .build();
    }

    private Views views() {
        return new Views(statuses.now());
    }

    private static <S> S existing(Item<S> item, Configuration config) {
        S spec = item.spec(config);
        if (spec == null) {
            throw ConfigException.notFound(item.describe());
        }
        return spec;
    }
}
