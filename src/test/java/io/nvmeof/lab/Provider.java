package io.nvmeof.lab;

/** A software RDMA device. */
public enum Provider {
    SOFT_ROCE("rxe"),
    SOFT_IWARP("siw");

    private final String type;

    Provider(String type) {
        this.type = type;
    }

    /** Its name in {@code rdma link add}. */
    public String type() {
        return type;
    }
}
