package io.nvmeof.nvme;

/** Opcodes, and the other numbers by which a command names what it wants. */
public final class Opcodes {
    public static final int FABRICS = 0x7f;

    private Opcodes() {}

    /** The type field of a fabrics command. */
    public static final class Fabrics {
        public static final int PROPERTY_SET = 0x00;
        public static final int CONNECT = 0x01;
        public static final int PROPERTY_GET = 0x04;
        public static final int AUTHENTICATION_SEND = 0x05;
        public static final int AUTHENTICATION_RECEIVE = 0x06;

        private Fabrics() {}
    }

    public static final class Admin {
        public static final int GET_LOG_PAGE = 0x02;
        public static final int IDENTIFY = 0x06;
        public static final int ABORT = 0x08;
        public static final int SET_FEATURES = 0x09;
        public static final int GET_FEATURES = 0x0a;
        public static final int ASYNC_EVENT_REQUEST = 0x0c;
        public static final int KEEP_ALIVE = 0x18;

        private Admin() {}
    }

    public static final class Nvm {
        public static final int FLUSH = 0x00;
        public static final int WRITE = 0x01;
        public static final int READ = 0x02;
        public static final int COMPARE = 0x05;
        public static final int WRITE_ZEROES = 0x08;
        public static final int DATASET_MANAGEMENT = 0x09;
        public static final int RESERVATION_REGISTER = 0x0d;
        public static final int RESERVATION_REPORT = 0x0e;
        public static final int RESERVATION_ACQUIRE = 0x11;
        public static final int RESERVATION_RELEASE = 0x15;

        private Nvm() {}
    }

    /** The CNS field of Identify. */
    public static final class Identify {
        public static final int NAMESPACE = 0x00;
        public static final int CONTROLLER = 0x01;
        public static final int ACTIVE_NAMESPACES = 0x02;
        public static final int NAMESPACE_DESCRIPTORS = 0x03;
        public static final int COMMAND_SET_NAMESPACE = 0x05;
        public static final int COMMAND_SET_CONTROLLER = 0x06;
        public static final int COMMAND_SET_ACTIVE_NAMESPACES = 0x07;
        public static final int INDEPENDENT_NAMESPACE = 0x08;
        public static final int COMMAND_SETS = 0x1c;

        private Identify() {}
    }

    public static final class Log {
        public static final int SUPPORTED_PAGES = 0x00;
        public static final int ERROR = 0x01;
        public static final int SMART = 0x02;
        public static final int FIRMWARE_SLOT = 0x03;
        public static final int CHANGED_NAMESPACES = 0x04;
        public static final int COMMAND_EFFECTS = 0x05;
        public static final int ANA = 0x0c;
        public static final int FEATURE_EFFECTS = 0x12;
        public static final int MANAGEMENT_COMMAND_EFFECTS = 0x13;
        public static final int DISCOVERY = 0x70;
        public static final int RESERVATION_NOTIFICATION = 0x80;

        private Log() {}
    }

    public static final class Feature {
        public static final int ARBITRATION = 0x01;
        public static final int POWER_MANAGEMENT = 0x02;
        public static final int TEMPERATURE_THRESHOLD = 0x04;
        public static final int ERROR_RECOVERY = 0x05;
        public static final int VOLATILE_WRITE_CACHE = 0x06;
        public static final int NUMBER_OF_QUEUES = 0x07;
        public static final int WRITE_ATOMICITY = 0x0a;
        public static final int ASYNC_EVENTS = 0x0b;
        public static final int KEEP_ALIVE_TIMER = 0x0f;
        public static final int HOST_BEHAVIOR = 0x16;
        public static final int HOST_IDENTIFIER = 0x81;
        public static final int RESERVATION_NOTIFICATION_MASK = 0x82;
        public static final int RESERVATION_PERSISTENCE = 0x83;

        private Feature() {}
    }
}
