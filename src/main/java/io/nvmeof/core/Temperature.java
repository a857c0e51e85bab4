package io.nvmeof.core;

import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.Notice;
import io.nvmeof.nvme.Status;

/**
 * A controller's composite temperature and the host's thresholds for it. NVMe has no way to say that there is no sensor,
 * and tools show zero as -273 degrees, so the temperature is a nominal one. On the admin queue's reactor.
 */
public final class Temperature {
    public static final int NOMINAL_KELVINS = 298;
    public static final int WARNING_KELVINS = 343;
    public static final int CRITICAL_KELVINS = 373;

    private static final int COMPOSITE = 0;
    private static final int ALL_SENSORS = 0xf;
    private static final int OVER = 0;
    private static final int UNDER = 1;

    private int overKelvins = WARNING_KELVINS;
    private int underKelvins;

    void reset() {
        overKelvins = WARNING_KELVINS;
        underKelvins = 0;
    }

    public boolean isPastThreshold() {
        return NOMINAL_KELVINS >= overKelvins || NOMINAL_KELVINS <= underKelvins;
    }

    public void getThreshold(Request request) {
        Command command = request.command();
        if (sensor(command) != COMPOSITE || side(command) > UNDER) {
            request.complete(Status.INVALID_FIELD);
        } else {
            request.succeed(side(command) == OVER ? overKelvins : underKelvins);
        }
    }

    public void setThreshold(Request request) {
        Command command = request.command();
        if ((sensor(command) != COMPOSITE && sensor(command) != ALL_SENSORS) || side(command) > UNDER) {
            request.complete(Status.INVALID_FIELD);
            return;
        }
        boolean wasPast = isPastThreshold();
        if (side(command) == OVER) {
            overKelvins = command.bits(11, 0, 16);
        } else {
            underKelvins = command.bits(11, 0, 16);
        }
        if (isPastThreshold() && !wasPast) {
            request.controller().asyncEvents().raise(Notice.TEMPERATURE_THRESHOLD);
        }
        request.succeed(0);
    }

    private static int sensor(Command command) {
        return command.bits(11, 16, 4);
    }

    private static int side(Command command) {
        return command.bits(11, 20, 2);
    }
}
