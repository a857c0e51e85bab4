package io.nvmeof.csi.api;

import static io.grpc.Status.Code.ABORTED;
import static io.grpc.Status.Code.INTERNAL;
import static io.grpc.Status.Code.INVALID_ARGUMENT;

import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.StreamObserver;
import io.nvmeof.csi.v1.CallCapabilities;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The form of every call: its refusals, its reply, and one call at a time for each volume. */
public final class Calls {
    private static final Logger LOG = Logger.getLogger(Calls.class);

    private final Set<String> busy = ConcurrentHashMap.newKeySet();

    public static StatusRuntimeException refuse(Status.Code code, String reason) {
        return code.toStatus().withDescription(reason).asRuntimeException();
    }

    public static String required(String field, String value) {
        if (value.isEmpty()) {
            throw refuse(INVALID_ARGUMENT, field + " is required");
        }
        return value;
    }

    /** Users' text stays on one line of the log. */
    public static String plain(@Nullable String text) {
        return String.valueOf(text).replaceAll("\\p{Cntrl}+", " ").strip();
    }

    public static <T> void reply(StreamObserver<T> caller, Callable<T> work) {
        T reply;
        try {
            reply = work.call();
        } catch (StatusRuntimeException e) {
            LOG.info(plain(e.getMessage()));
            caller.onError(e);
            return;
        } catch (Exception e) {
            LOG.error("A call failed", e);
            caller.onError(refuse(INTERNAL, e.toString()));
            return;
        }
        caller.onNext(reply);
        caller.onCompleted();
    }

    /** A caller that has timed out repeats its call while the first still runs. */
    public <T> void replyAlone(StreamObserver<T> caller, String field, String subject, Callable<T> work) {
        reply(caller, () -> {
            if (!busy.add(required(field, subject))) {
                throw refuse(ABORTED, "an earlier call for " + subject + " is still under way");
            }
            try {
                return work.call();
            } finally {
                busy.remove(subject);
            }
        });
    }

    public static CallCapabilities offering(int... features) {
        CallCapabilities.Builder all = CallCapabilities.newBuilder();
        IntStream.of(features)
                .forEach(feature -> all.addCapabilitiesBuilder().getRpcBuilder().setType(feature));
        return all.build();
    }
}
