package io.nvmeof.core.admin;

import io.nvmeof.core.Controller;
import io.nvmeof.core.Features;
import io.nvmeof.core.Handler;
import io.nvmeof.core.Request;
import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Status;
import java.util.OptionalInt;

/** Get Features. Only current values can be selected, as nothing is saved. */
final class GetFeaturesCommand implements Handler {
    static final int HOST_BEHAVIOR_BYTES = 512;

    private static final int HOST_ID_BYTES = 16;
    private static final int NO_ARBITRATION_BURST_LIMIT = 0b111;

    static int featureId(Command command) {
        return command.bits(10, 0, 8);
    }

    /** The features that every controller must have, and that mean nothing here. */
    static OptionalInt fixedValue(int feature) {
        return switch (feature) {
            case Opcodes.Feature.ARBITRATION -> OptionalInt.of(NO_ARBITRATION_BURST_LIMIT);
            case Opcodes.Feature.POWER_MANAGEMENT, Opcodes.Feature.ERROR_RECOVERY, Opcodes.Feature.WRITE_ATOMICITY ->
                OptionalInt.of(0);
            default -> OptionalInt.empty();
        };
    }

    static long queueCounts(Features features) {
        return (features.ioQueues() - 1) * 0x1_0001L;
    }

    @Override
    public int prepare(Request request) {
        Command command = request.command();
        if (command.bits(10, 8, 3) != 0 || !FeatureSet.of(request.controller()).contains(featureId(command))) {
            return Status.INVALID_FIELD;
        }
        return switch (featureId(command)) {
            case Opcodes.Feature.HOST_BEHAVIOR -> request.expect(Request.Direction.TO_HOST, HOST_BEHAVIOR_BYTES);
            // Over fabrics there is only the extended, 128-bit form.
            case Opcodes.Feature.HOST_IDENTIFIER ->
                command.bit(11, 0) ? request.expect(Request.Direction.TO_HOST, HOST_ID_BYTES) : Status.INVALID_FIELD;
            default -> Status.SUCCESS;
        };
    }

    @Override
    public void execute(Request request) {
        Controller controller = request.controller();
        Features features = controller.features();
        int feature = featureId(request.command());
        switch (feature) {
            case Opcodes.Feature.TEMPERATURE_THRESHOLD -> features.temperature().getThreshold(request);
            case Opcodes.Feature.VOLATILE_WRITE_CACHE -> request.succeed(features.writeCache() ? 1 : 0);
            case Opcodes.Feature.NUMBER_OF_QUEUES -> request.succeed(queueCounts(features));
            case Opcodes.Feature.ASYNC_EVENTS ->
                request.succeed(Integer.toUnsignedLong(controller.asyncEvents().enabled()));
            case Opcodes.Feature.KEEP_ALIVE_TIMER -> request.succeed(features.keepAliveMillis());
            case Opcodes.Feature.HOST_BEHAVIOR -> {
                request.output().u8(0, features.retryDelays() ? 1 : 0);
                request.succeed(0);
            }
            case Opcodes.Feature.HOST_IDENTIFIER -> {
                request.output().uuid(0, controller.hostId());
                request.succeed(0);
            }
            case Opcodes.Feature.RESERVATION_NOTIFICATION_MASK, Opcodes.Feature.RESERVATION_PERSISTENCE ->
                ReservationFeatures.get(request, feature);
            default ->
                fixedValue(feature).ifPresentOrElse(request::succeed, () -> request.complete(Status.INVALID_FIELD));
        }
    }
}
