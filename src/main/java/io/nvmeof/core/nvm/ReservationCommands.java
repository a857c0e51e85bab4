package io.nvmeof.core.nvm;

import io.nvmeof.core.Request;
import io.nvmeof.core.counters.IoKind;
import io.nvmeof.core.namespace.Effect;
import io.nvmeof.core.namespace.NamespaceAccess;
import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.Status;
import io.nvmeof.nvme.Struct;
import io.nvmeof.reservation.Decision;
import io.nvmeof.reservation.ReservationType;
import io.nvmeof.reservation.Rules;
import java.util.OptionalLong;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reservation Register, Acquire and Release: reads each command's fields into a call of the {@link Rules}. */
final class ReservationCommands {
    private static final UUID NO_HOST_ID = new UUID(0, 0);

    private ReservationCommands() {}

    /** Returns a status. */
    static int checkAvailable(Request request, NamespaceAccess access) {
        if (access.namespace().definition().shared()) {
            return Status.INVALID_OPCODE;
        }
        // All hosts that state none would count as one.
        return request.controller().hostId().equals(NO_HOST_ID) ? Status.HOST_ID_NOT_INITIALIZED : Status.SUCCESS;
    }

    abstract static class Change extends NvmHandler {
        private final int dataBytes;

        Change(int dataBytes) {
            super(IoKind.OTHER, Effect.NONE);
            this.dataBytes = dataBytes;
        }

        @Override
        final int check(Request request, NamespaceAccess access) {
            // Linux 6.1 and older send 16 bytes with each of the three, though Release has 8.
            request.allowSurplus();
            int status = checkAvailable(request, access);
            return status == Status.SUCCESS ? request.expect(Request.Direction.FROM_HOST, dataBytes) : status;
        }

        @Override
        public final void execute(Request request) {
            Command command = request.command();
            var fields = new Fields(
                    command.bits(10, 0, 3),
                    command.bit(10, 3),
                    ReservationType.withCode(command.bits(10, 8, 8)).orElse(null),
                    command.bits(10, 30, 2),
                    request.input());
            ReservationChange.answer(
                    request,
                    ReservationChange.make(request, request.access().namespace(), rules -> decide(fields, rules)));
        }

        abstract Decision decide(Fields fields, Rules rules);
    }

    record Fields(int action, boolean ignoreKey, @Nullable ReservationType type, int persistence, Struct data) {
        long key() {
            return data.u64(0);
        }

        /**
         * For Acquire and Release. NVMe 1.3 forbade them to ignore the key, but Linux still asks for it. The host must be
         * registered all the same: one that is not gets zero, which is no one's key.
         */
        long keyUnder(Rules rules) {
            return ignoreKey ? rules.state().keys().getOrDefault(rules.host(), 0L) : key();
        }

        /** The new key of a Register, and the key to preempt of an Acquire. */
        long otherKey() {
            return data.u64(8);
        }
    }

    static final class Register extends Change {
        private static final int KEEP_PERSISTENCE = 0;
        private static final int RESERVED_PERSISTENCE = 1;
        private static final int PERSIST = 3;

        Register() {
            super(16);
        }

        @Override
        Decision decide(Fields fields, Rules rules) {
            if (fields.persistence() == RESERVED_PERSISTENCE) {
                return rules.refuse(Status.INVALID_FIELD);
            }
            OptionalLong key = fields.ignoreKey() ? OptionalLong.empty() : OptionalLong.of(fields.key());
            Decision decision = switch (fields.action()) {
                // Linux's way to set or drop a key whatever it was, as SCSI's Register and Ignore Existing Key does.
                case 0 ->
                    fields.ignoreKey() ? rules.replace(key, fields.otherKey()) : rules.register(fields.otherKey());
                case 1 -> rules.unregister(key);
                case 2 -> rules.replace(key, fields.otherKey());
                default -> rules.refuse(Status.INVALID_FIELD);
            };
            return fields.persistence() == KEEP_PERSISTENCE
                    ? decision
                    : decision.withPersistence(fields.persistence() == PERSIST);
        }
    }

    static final class Acquire extends Change {
        Acquire() {
            super(16);
        }

        @Override
        Decision decide(Fields fields, Rules rules) {
            ReservationType type = fields.type();
            if (type == null) {
                return rules.refuse(Status.INVALID_FIELD);
            }
            long key = fields.keyUnder(rules);
            return switch (fields.action()) {
                case 0 -> rules.acquire(key, type);
                case 1 -> rules.preempt(key, fields.otherKey(), type, /* abort= */ false);
                case 2 -> rules.preempt(key, fields.otherKey(), type, /* abort= */ true);
                default -> rules.refuse(Status.INVALID_FIELD);
            };
        }
    }

    static final class Release extends Change {
        Release() {
            super(8);
        }

        @Override
        Decision decide(Fields fields, Rules rules) {
            ReservationType type = fields.type();
            long key = fields.keyUnder(rules);
            return switch (fields.action()) {
                case 0 -> type == null ? rules.refuse(Status.INVALID_FIELD) : rules.release(key, type);
                case 1 -> rules.clear(key);
                default -> rules.refuse(Status.INVALID_FIELD);
            };
        }
    }
}
