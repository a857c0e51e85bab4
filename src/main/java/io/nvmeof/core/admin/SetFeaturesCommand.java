package io.nvmeof.core.admin;

import io.nvmeof.core.AsyncEvents;
import io.nvmeof.core.Controller;
import io.nvmeof.core.Handler;
import io.nvmeof.core.Request;
import io.nvmeof.core.namespace.NamespaceFlush;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Status;
import io.nvmeof.nvme.TargetLimits;
import java.util.List;
import java.util.OptionalInt;

/** Set Features. */
final class SetFeaturesCommand implements Handler {
    /** Hosts may ask for these warnings without looking at OAES. */
    private static final int SMART_WARNINGS = 0xff;

    @Override
    public int prepare(Request request) {
        int feature = GetFeaturesCommand.featureId(request.command());
        if (!FeatureSet.of(request.controller()).contains(feature)) {
            return Status.INVALID_FIELD;
        }
        if (request.command().bit(10, 31)) {
            return Status.FEATURE_NOT_SAVEABLE;
        }
        return feature == Opcodes.Feature.HOST_BEHAVIOR
                ? request.expect(Request.Direction.FROM_HOST, GetFeaturesCommand.HOST_BEHAVIOR_BYTES)
                : Status.SUCCESS;
    }

    @Override
    public void execute(Request request) {
        Controller controller = request.controller();
        int feature = GetFeaturesCommand.featureId(request.command());
        int value = request.command().dword(11);
        switch (feature) {
            case Opcodes.Feature.NUMBER_OF_QUEUES -> setQueueCount(request);
            case Opcodes.Feature.TEMPERATURE_THRESHOLD ->
                controller.features().temperature().setThreshold(request);
            case Opcodes.Feature.VOLATILE_WRITE_CACHE -> setWriteCache(request, (value & 1) != 0);
            case Opcodes.Feature.ASYNC_EVENTS -> {
                if ((value & ~(AsyncEvents.supported(controller) | SMART_WARNINGS)) != 0) {
                    request.complete(Status.INVALID_FIELD);
                } else {
                    controller.asyncEvents().enable(value);
                    request.succeed(0);
                }
            }
            case Opcodes.Feature.KEEP_ALIVE_TIMER -> {
                controller.features().setKeepAliveMillis(value);
                controller.keepAlive().heardAt(controller.reactor().nowNanos());
                request.succeed(0);
            }
            case Opcodes.Feature.HOST_BEHAVIOR -> {
                controller.features().setRetryDelays(request.input().u8(0) == 1);
                request.succeed(0);
            }
            case Opcodes.Feature.RESERVATION_NOTIFICATION_MASK, Opcodes.Feature.RESERVATION_PERSISTENCE ->
                ReservationFeatures.set(request, feature, value);
            // The Connect command has set it.
            case Opcodes.Feature.HOST_IDENTIFIER -> request.complete(Status.COMMAND_SEQUENCE_ERROR);
            default -> request.complete(setFixed(GetFeaturesCommand.fixedValue(feature), value));
        }
    }

    private static int setFixed(OptionalInt fixed, int value) {
        if (fixed.isEmpty()) {
            return Status.INVALID_FIELD;
        }
        return fixed.getAsInt() == value ? Status.SUCCESS : Status.FEATURE_NOT_CHANGEABLE;
    }

    private static void setQueueCount(Request request) {
        Controller controller = request.controller();
        int submission = request.command().bits(11, 0, 16);
        int completion = request.command().bits(11, 16, 16);
        if (submission == 0xffff || completion == 0xffff) {
            request.complete(Status.INVALID_FIELD);
        } else if (!controller.ioQueues().present().isEmpty()) {
            request.complete(Status.COMMAND_SEQUENCE_ERROR);
        } else {
            controller
                    .features()
                    .setIoQueues(Math.min(Math.min(submission, completion) + 1, TargetLimits.MAX_IO_QUEUES));
            request.succeed(GetFeaturesCommand.queueCounts(controller.features()));
        }
    }

    /** A host that turns the cache off sends no more flushes, so what is in it must be written now. */
    private static void setWriteCache(Request request, boolean enabled) {
        Controller controller = request.controller();
        controller.features().setWriteCache(enabled);
        NamespaceFlush.all(
                controller.reactor(),
                enabled ? List.of() : controller.namespaces().all(),
                flushed -> request.complete(flushed ? Status.SUCCESS : Status.WRITE_FAULT));
    }
}
