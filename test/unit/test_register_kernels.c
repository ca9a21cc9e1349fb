/*
 * test_register_kernels.c
 *		Checks each instruction set's register kernels against a bit-by-bit reference.
 *
 * Every array is exactly as long as it must be and lies against an inaccessible page, first at its
 * end and then at its start, since AddressSanitizer does not see masked loads and stores.
 */
#define _DEFAULT_SOURCE

#include <stdlib.h>
#include <sys/mman.h>

#include "core/kernels/registers.h"
#include "support.h"

#include <cmocka.h>

#define MAX_COUNT 2049
#define ARENA_SIZE 65536 /* a multiple of any page size */
#define MARGIN 64
#define UNTOUCHED 0xa5

typedef enum Role
{
	PACKED,
	REGISTERS,
	CELLS,
	ROLE_COUNT
} Role;

typedef struct Array
{
	uint8_t *arena;
	uint8_t *margin; /* on the side away from the inaccessible page */
} Array;

static Array arrays[ROLE_COUNT];
static bool at_end;
static uint64_t random_state = 1;

static int
map_arenas(void **state)
{
	(void) state;
	for (int role = 0; role < ROLE_COUNT; role++)
	{
		uint8_t *pages = mmap(NULL, 3 * ARENA_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		if (pages == MAP_FAILED ||
			mprotect(pages + ARENA_SIZE, ARENA_SIZE, PROT_READ | PROT_WRITE) != 0)
			return -1;
		arrays[role].arena = pages + ARENA_SIZE;
	}
	return 0;
}

/* An array of `size` bytes, with a copy of `contents` if there are any. */
static void *
guarded(Role role, const void *contents, size_t size)
{
	Array *array = &arrays[role];
	uint8_t *start = at_end ? array->arena + ARENA_SIZE - size : array->arena;

	array->margin = at_end ? start - MARGIN : start + size;
	memset(array->margin, UNTOUCHED, MARGIN);
	if (contents != NULL)
		memcpy(start, contents, size);
	else
		memset(start, UNTOUCHED, size);
	return start;
}

static void
assert_wrote(Role role, const void *actual, const void *expected, size_t size)
{
	uint8_t untouched[MARGIN];

	memset(untouched, UNTOUCHED, MARGIN);
	assert_true(memcmp(actual, expected, size) == 0);
	assert_true(memcmp(arrays[role].margin, untouched, MARGIN) == 0);
}

static uint32_t
random_below(uint32_t limit)
{
	return (uint32_t) (next_random(&random_state) % limit);
}

/* Moves to the next supported instruction set and side of the page. `*turn` starts at 0. */
static const HlcRegisterKernels *
next_kernels(int *turn)
{
	while (*turn < 2 * HLC_ISA_COUNT && !hlc_isa_supported((HlcIsa) (*turn / 2)))
		++*turn;
	if (*turn == 2 * HLC_ISA_COUNT)
		return NULL;
	hlc_isa = (HlcIsa) (*turn / 2);
	at_end = (*turn)++ % 2 == 0;
	return hlc_register_kernels();
}

/* Runs a block once for each turn, with `kernels` set. */
#define WITH_EACH_ISA()                                                                            \
	for (int turn = 0; turn == 0;)                                                                 \
		for (const HlcRegisterKernels *kernels; (kernels = next_kernels(&turn)) != NULL;)

/* Every count up to a few vectors, then larger steps, then 2,048 and its neighbours. */
static size_t
next_count(size_t count)
{
	if (count < 140 || count >= 2047)
		return count + 1;
	return count < 600 ? count + 37 : 2047;
}

static void
put_field(uint8_t *packed, size_t index, int bits, uint32_t value, bool lsb_first)
{
	for (int i = 0; i < bits; i++)
	{
		size_t bit = index * (size_t) bits + (size_t) i;

		if (value >> (lsb_first ? i : bits - 1 - i) & 1)
			packed[bit / 8] |= (uint8_t) (1 << (lsb_first ? bit % 8 : 7 - bit % 8));
	}
}

static void
fill_padding(uint8_t *packed, size_t bits)
{
	if (bits % 8 != 0)
		packed[bits / 8] |= (uint8_t) (0xff >> bits % 8);
}

typedef struct Sample
{
	size_t count;
	int width;
	size_t size;
	uint8_t registers[MAX_COUNT];
	uint8_t msb_first[MAX_COUNT];
	uint8_t lsb_first[MAX_COUNT];
	uint8_t badly_padded[MAX_COUNT];
} Sample;

/* Samples differ in how many registers are zero and in how high the others go. */
static void
for_each_sample(void (*check)(const Sample *))
{
	for (int width = 1; width <= 8; width++)
		for (size_t count = 0; count <= MAX_COUNT; count = next_count(count))
		{
			Sample sample = {.count = count, .width = width};
			uint32_t limit = random_below(2) ? 1U << width : 1 + random_below(1U << width);
			uint32_t one_in = 1U << 2 * random_below(3);

			sample.size = hlc_bytes_for_bits(count * (size_t) width);
			for (size_t i = 0; i < count; i++)
			{
				sample.registers[i] = (uint8_t) (random_below(one_in) ? 0 : random_below(limit));
				put_field(sample.msb_first, i, width, sample.registers[i], false);
				put_field(sample.lsb_first, i, width, sample.registers[i], true);
			}
			memcpy(sample.badly_padded, sample.msb_first, sample.size);
			fill_padding(sample.badly_padded, count * (size_t) width);
			check(&sample);
		}
}

static void
check_unpack(const Sample *sample)
{
	size_t count = sample->count;
	uint8_t before[MAX_COUNT];
	uint8_t raised[MAX_COUNT];

	for (size_t i = 0; i < count; i++)
	{
		before[i] = (uint8_t) random_below(random_below(4) ? 1U << sample->width : 256);
		raised[i] = HLC_MAX(before[i], sample->registers[i]);
	}
	WITH_EACH_ISA()
	{
		const uint8_t *packed = guarded(PACKED, sample->badly_padded, sample->size);
		uint8_t *registers = guarded(REGISTERS, before, count);

		kernels->unpack_max(registers, packed, count, sample->width);
		assert_wrote(REGISTERS, registers, raised, count);

		kernels->unpack(guarded(REGISTERS, NULL, count), packed, count, sample->width);
		assert_wrote(REGISTERS, registers, sample->registers, count);

		packed = guarded(PACKED, sample->lsb_first, sample->size);
		kernels->unpack_lsb_first(guarded(REGISTERS, NULL, count), packed, count, sample->width);
		assert_wrote(REGISTERS, registers, sample->registers, count);
	}
}

static void
check_pack(const Sample *sample)
{
	WITH_EACH_ISA()
	{
		const uint8_t *registers = guarded(REGISTERS, sample->registers, sample->count);
		uint8_t *packed = guarded(PACKED, NULL, sample->size);

		kernels->pack(packed, registers, sample->count, sample->width);
		assert_wrote(PACKED, packed, sample->msb_first, sample->size);

		packed = guarded(PACKED, NULL, sample->size);
		kernels->pack_lsb_first(packed, registers, sample->count, sample->width);
		assert_wrote(PACKED, packed, sample->lsb_first, sample->size);
	}
}

static void
add_to_sum(HlcRegisterSum *sum, int level, uint32_t times, int top_level)
{
	if (level == 0)
		sum->zeros += times;
	else if (level >= top_level)
		sum->saturated += times;
	else if (level <= 32)
		sum->high += (uint64_t) times << (32 - level);
	else
		sum->low += (uint64_t) times << (64 - level);
}

static void
assert_sums_equal(HlcRegisterSum actual, HlcRegisterSum expected)
{
	assert_int_equal(actual.zeros, expected.zeros);
	assert_int_equal(actual.saturated, expected.saturated);
	assert_int_equal(actual.high, expected.high);
	assert_int_equal(actual.low, expected.low);
}

static void
check_summaries(const Sample *sample)
{
	size_t count = sample->count;
	int top_level = random_below(2) ? HLC_MIN((1 << sample->width) - 1, HLC_MAX_LEVEL)
									: 1 + (int) random_below(HLC_MAX_LEVEL);
	HlcRegisterSum sum = {0};
	uint8_t highest = 0;

	for (size_t i = 0; i < count; i++)
	{
		add_to_sum(&sum, sample->registers[i], 1, top_level);
		highest = HLC_MAX(highest, sample->registers[i]);
	}
	WITH_EACH_ISA()
	{
		const uint8_t *packed = guarded(PACKED, sample->badly_padded, sample->size);

		assert_sums_equal(kernels->sum(packed, count, sample->width, top_level), sum);
		assert_int_equal(kernels->count_nonzero(packed, count, sample->width), count - sum.zeros);
		assert_int_equal(kernels->highest(packed, count, sample->width), highest);
	}
}

static void
check_list_cells(const Sample *sample)
{
	HlcCell expected[MAX_COUNT];
	size_t listed = 0;

	for (uint32_t i = 0; i < sample->count; i++)
		if (sample->registers[i] != 0)
			expected[listed++] = hlc_cell(i, sample->registers[i]);
	WITH_EACH_ISA()
	{
		const uint8_t *registers = guarded(REGISTERS, sample->registers, sample->count);
		HlcCell *cells = guarded(CELLS, NULL, listed * sizeof(HlcCell));

		assert_int_equal(kernels->list_cells(cells, registers, sample->count), listed);
		assert_wrote(CELLS, cells, expected, listed * sizeof(HlcCell));
	}
}

static void
test_unpack(void **state)
{
	(void) state;
	for_each_sample(check_unpack);
}

static void
test_pack(void **state)
{
	(void) state;
	for_each_sample(check_pack);
}

static void
test_summaries(void **state)
{
	(void) state;
	for_each_sample(check_summaries);
}

static void
test_list_cells(void **state)
{
	(void) state;
	for_each_sample(check_list_cells);
}

static void
test_sum_of_every_level_under_every_top(void **state)
{
	(void) state;
	for (int level = 0; level <= UINT8_MAX; level++)
		for (int top_level = 1; top_level <= HLC_MAX_LEVEL; top_level++)
		{
			uint8_t registers[70] = {0};
			HlcRegisterSum expected = {.zeros = sizeof(registers) - 1};

			registers[random_below(sizeof(registers))] = (uint8_t) level;
			add_to_sum(&expected, level, 1, top_level);
			WITH_EACH_ISA()
			{
				assert_sums_equal(kernels->sum(registers, sizeof(registers), 8, top_level),
								  expected);
			}
		}
}

static void
test_largest_sum_does_not_overflow(void **state)
{
	const uint32_t count = 1U << HLC_MAX_LOG2M;
	uint8_t *all_at_level_one = malloc(count / 8);

	(void) state;
	memset(all_at_level_one, 0xff, count / 8);
	WITH_EACH_ISA()
	{
		if (at_end)
			assert_sums_equal(kernels->sum(all_at_level_one, count, 1, HLC_MAX_LEVEL),
							  (HlcRegisterSum){.high = (uint64_t) count << 31});
	}
	free(all_at_level_one);
}

static void
check_cells(const HlcCell *cells, size_t count, int log2m, int width, bool valid)
{
	int bits = log2m + width;
	size_t size = hlc_bytes_for_bits(count * (size_t) bits);
	uint8_t words[MAX_COUNT * sizeof(HlcCell)];

	memset(words, 0, size);
	for (size_t i = 0; i < count; i++)
		put_field(words, i, bits, hlc_cell_column(cells[i]) << width | hlc_cell_level(cells[i]),
				  false);
	WITH_EACH_ISA()
	{
		uint8_t *packed = guarded(PACKED, NULL, size);
		HlcCell *array = guarded(CELLS, cells, count * sizeof(HlcCell));

		kernels->pack_cells(packed, array, count, log2m, width);
		assert_wrote(PACKED, packed, words, size);

		fill_padding(packed, count * (size_t) bits);
		array = guarded(CELLS, NULL, count * sizeof(HlcCell));
		assert_int_equal(kernels->unpack_cells(array, packed, count, log2m, width), valid);
		assert_wrote(CELLS, array, cells, count * sizeof(HlcCell));
	}
}

/* One cell in each of `count` equal ranges of columns. */
static void
random_cells(HlcCell *cells, size_t count, int log2m, int width)
{
	for (uint32_t i = 0; i < count; i++)
	{
		uint32_t range = (1U << log2m) / (uint32_t) count;

		cells[i] = hlc_cell(i * range + random_below(range), 1 + random_below((1U << width) - 1));
	}
}

static void
test_sparse_words(void **state)
{
	HlcCell cells[MAX_COUNT];

	(void) state;
	for (int log2m = 0; log2m <= HLC_MAX_LOG2M; log2m++)
		for (int width = 1; width <= 8; width++)
			for (size_t count = 0; count <= HLC_MIN(1U << log2m, 256U);
				 count += count < 36 ? 1 : 55)
			{
				random_cells(cells, count, log2m, width);
				check_cells(cells, count, log2m, width, true);
			}
}

static void
test_faulty_sparse_word_at_every_place(void **state)
{
	HlcCell cells[50];

	(void) state;
	for (int log2m = 6; log2m <= HLC_MAX_LOG2M; log2m++)
		for (size_t at = 0; at < HLC_LENGTH(cells); at++)
		{
			int width = 1 + (int) random_below(8);

			random_cells(cells, HLC_LENGTH(cells), log2m, width);
			cells[at] = hlc_cell(hlc_cell_column(cells[at]), 0);
			check_cells(cells, HLC_LENGTH(cells), log2m, width, false);
			if (at == 0)
				continue;
			cells[at] = hlc_cell(hlc_cell_column(cells[at - 1]), (1U << width) - 1);
			check_cells(cells, HLC_LENGTH(cells), log2m, width, false);
			cells[at] = hlc_cell(0, 1);
			check_cells(cells, HLC_LENGTH(cells), log2m, width, false);
		}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_unpack),
		cmocka_unit_test(test_pack),
		cmocka_unit_test(test_summaries),
		cmocka_unit_test(test_list_cells),
		cmocka_unit_test(test_sum_of_every_level_under_every_top),
		cmocka_unit_test(test_largest_sum_does_not_overflow),
		cmocka_unit_test(test_sparse_words),
		cmocka_unit_test(test_faulty_sparse_word_at_every_place),
	};

	return cmocka_run_group_tests(tests, map_arenas, NULL);
}
