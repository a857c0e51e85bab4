package io.nvmeof.core.admin;

import io.nvmeof.core.Controller;
import io.nvmeof.core.Handler;
import io.nvmeof.core.Request;
import io.nvmeof.core.Target;
import io.nvmeof.core.catalog.Namespaces;
import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.ConnectData;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Status;
import io.nvmeof.nvme.Struct;
import io.nvmeof.nvme.TargetLimits;

/** Identify: chooses the structure that the host asks for. */
final class IdentifyCommand implements Handler {
    private static final int BYTES = 4096;
    private static final long ONLY_NVM_COMMAND_SET = 1;

    @Override
    public int prepare(Request request) {
        return request.expect(Request.Direction.TO_HOST, BYTES);
    }

    @Override
    public void execute(Request request) {
        request.complete(identify(
                request.controller(), request.command(), request.queue().target(), request.output()));
    }

    private static int identify(Controller controller, Command command, Target target, Struct out) {
        int structure = command.bits(10, 0, 8);
        if (structure == Opcodes.Identify.CONTROLLER) {
            ControllerIdentity.describe(controller, target.version(), out);
            return Status.SUCCESS;
        }
        boolean otherCommandSet = command.bits(11, 24, 8) != 0;
        if (controller.isDiscovery() || otherCommandSet) {
            return Status.INVALID_FIELD;
        }
        int id = command.namespaceId();
        if (structure == Opcodes.Identify.NAMESPACE || structure == Opcodes.Identify.NAMESPACE_DESCRIPTORS) {
            controller.view().onIdentify(id, id);
        }
        boolean validId = id >= 1 && id <= TargetLimits.MAX_NAMESPACE_ID;
        Namespaces.Member member = controller.namespaces().member(id);
        return switch (structure) {
            case Opcodes.Identify.COMMAND_SET_CONTROLLER -> {
                ControllerIdentity.describeNvmCommandSet(out);
                yield Status.SUCCESS;
            }
            case Opcodes.Identify.COMMAND_SETS -> listCommandSets(controller, command.bits(10, 16, 16), out);
            case Opcodes.Identify.ACTIVE_NAMESPACES, Opcodes.Identify.COMMAND_SET_ACTIVE_NAMESPACES ->
                listNamespaces(controller, id, out);
            case Opcodes.Identify.INDEPENDENT_NAMESPACE -> {
                if (member != null) {
                    NamespaceIdentity.describeForAnyCommandSet(member, out);
                }
                yield validId ? Status.SUCCESS : Status.INVALID_NAMESPACE;
            }
            case Opcodes.Identify.NAMESPACE -> {
                // An id that is valid but not in use reads as zeros.
                if (member != null) {
                    NamespaceIdentity.describe(member, controller.shown().verdict(member) == Status.SUCCESS, out);
                    controller.view().onDescribed(id);
                }
                yield validId ? Status.SUCCESS : Status.INVALID_NAMESPACE;
            }
            // All that it describes is protection information, of which we have none.
            case Opcodes.Identify.COMMAND_SET_NAMESPACE -> validId ? Status.SUCCESS : Status.INVALID_NAMESPACE;
            case Opcodes.Identify.NAMESPACE_DESCRIPTORS -> {
                if (member == null) {
                    yield Status.INVALID_NAMESPACE;
                }
                NamespaceIdentity.listIdentifiers(member.namespace().definition(), out);
                yield Status.SUCCESS;
            }
            default -> Status.INVALID_FIELD;
        };
    }

    private static int listCommandSets(Controller controller, int controllerId, Struct out) {
        if (controllerId != controller.id() && controllerId != ConnectData.ANY_CONTROLLER) {
            return Status.INVALID_FIELD;
        }
        out.u64(0, ONLY_NVM_COMMAND_SET);
        return Status.SUCCESS;
    }

    private static int listNamespaces(Controller controller, int after, Struct out) {
        if (after == Command.ALL_NAMESPACES || after == Command.ALL_NAMESPACES - 1) {
            return Status.INVALID_NAMESPACE;
        }
        if (after >= 0 && after < TargetLimits.MAX_NAMESPACE_ID) {
            controller.view().onIdentify(after + 1, TargetLimits.MAX_NAMESPACE_ID);
        }
        int offset = 0;
        for (Namespace namespace : controller.namespaces().all()) {
            if (Integer.compareUnsigned(namespace.id(), after) > 0 && offset < BYTES) {
                out.u32(offset, namespace.id());
                offset += Integer.BYTES;
            }
        }
        return Status.SUCCESS;
    }
}
