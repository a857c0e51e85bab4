/*
 * Exports sizes and offsets as constants. jextract's own struct classes run to thousands of lines and take
 * memory segments, while the data path works on plain addresses.
 */
#include <stddef.h>

#define SIZE(type) enum { sizeof__##type = sizeof(struct type) }
#define FIELD(type, field) enum { type##__##field = offsetof(struct type, field) }
#define NESTED(type, name, path) enum { type##__##name = offsetof(struct type, path) }
