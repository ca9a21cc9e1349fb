/*
 * bitmaps.h
 *		What the tests of planes and of tokens share.
 */
#ifndef TEST_BITMAPS_H
#define TEST_BITMAPS_H

#include "sketches.h"

/* A view of a copy that is exactly as long as the body, so that ASan sees any read beyond it. */
static inline HlcView
body_view(int log2m, const void *body, size_t size)
{
	return (HlcView){.params = hlc_schema2_params(HLC_BITMAP, log2m),
					 .body = memcpy(hlc_host_alloc(HLC_SCRATCH, size), body, size),
					 .body_size = size};
}

static inline void
assert_body(HlcBuffer actual, const void *expected, size_t size)
{
	assert_int_equal(actual.size, size);
	assert_memory_equal(actual.data, expected, size);
}

/* The body with a flipped bit, two neighbouring bits swapped, a byte more, or some bytes fewer. */
static inline HlcView
mutated_view(uint64_t *seed, int log2m, HlcBuffer body)
{
	uint8_t *bytes = memcpy(hlc_host_alloc(HLC_SCRATCH, body.size + 1), body.data, body.size);
	size_t at = random_below(seed, (uint32_t) body.size);
	size_t size = body.size;

	switch (random_below(seed, 8))
	{
		case 0:
			size = at;
			break;
		case 1:
			memmove(bytes + at + 1, bytes + at, size++ - at);
			bytes[at] = random_below(seed, 2) ? 0 : (uint8_t) next_random(seed);
			break;
		case 2:
			bytes[size++] = 0;
			break;
		case 3:
		case 4:
			bytes[at] ^= (uint8_t) (3 << random_below(seed, 7));
			break;
		default:
			bytes[at] ^= (uint8_t) (1 << random_below(seed, 8));
	}
	return body_view(log2m, bytes, size);
}

/* FNV-1a, to pin bodies that are too long to spell out. */
static inline uint64_t
digest(uint64_t sum, HlcBuffer body)
{
	for (size_t i = 0; i < body.size; i++)
		sum = (sum ^ body.data[i]) * UINT64_C(0x100000001B3);
	return sum;
}

/* Runs the statement that follows once with each instruction set that this CPU has. */
#define FOR_EACH_ISA()                                                                             \
	for (int isa_ = 0; isa_ < HLC_ISA_COUNT; isa_++)                                               \
		if (hlc_isa_supported((HlcIsa) isa_) && (hlc_isa = (HlcIsa) isa_, true))

#endif
