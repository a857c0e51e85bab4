package io.nvmeof.pool.backup;

import static io.nvmeof.config.field.ConfigException.invalid;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.nvmeof.pool.image.Extent;
import io.nvmeof.sys.Memory;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the head of a {@link SparseTar} as its blocks arrive. It takes only what that class would have written. */
final class TarHeadReader {
    private static final Pattern IMAGE_BYTES = Pattern.compile("GNU\\.sparse\\.realsize=(\\d{1,18})\n");
    private static final long MOST_NUMBER = Long.MAX_VALUE / 100;

    private final ByteArrayOutputStream head = new ByteArrayOutputStream();
    private final List<Extent> extents = new ArrayList<>();
    private long imageBytes;
    private long numbers;
    private long entries;
    private long number;
    private long offset;

    /** Returns the archive once its head is whole. */
    Optional<SparseTar> take(byte[] block) {
        head.writeBytes(block);
        if (head.size() == SparseTar.HEADERS_BYTES) {
            String headers = head.toString(US_ASCII);
            Matcher size = IMAGE_BYTES.matcher(headers);
            require(headers.startsWith(SparseTar.FIRST_NAME + "\0") && size.find());
            imageBytes = Long.parseLong(size.group(1));
        }
        for (int i = 0; head.size() > SparseTar.HEADERS_BYTES && i < block.length; i++) {
            if (block[i] != '\n') {
                require(block[i] >= '0'
                        && block[i] <= '9'
                        && number < MOST_NUMBER
                        && (number > 0 || i == 0 || block[i - 1] == '\n'));
                number = 10 * number + block[i] - '0';
            } else if (endsTheList()) {
                SparseTar archive = new SparseTar(imageBytes, extents);
                require(Arrays.equals(archive.head(), head.toByteArray()));
                return Optional.of(archive);
            }
        }
        return Optional.empty();
    }

    private boolean endsTheList() {
        long value = number;
        number = 0;
        if (numbers++ == 0) {
            require(value >= 1 && value <= SparseTar.MOST_EXTENTS + 1);
            entries = value;
        } else if (numbers % 2 == 0) {
            offset = value;
        } else if (extents.size() < entries - 1) {
            Extent extent = new Extent(offset, value);
            require(value > 0
                    && offset % Memory.PAGE_BYTES == 0
                    && offset >= (extents.isEmpty() ? 0 : extents.getLast().end())
                    && (extent.end() == imageBytes || (extent.end() < imageBytes && value % Memory.PAGE_BYTES == 0)));
            extents.add(extent);
        } else {
            return true;
        }
        return false;
    }

    private static void require(boolean holds) {
        if (!holds) {
            throw invalid(
                    "",
                    "the body is not an archive that GET .../data?format=tar has made, or it is damaged; extract any other archive, and upload the image");
        }
    }
}
