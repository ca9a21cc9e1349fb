/*
 * cmocka.h
 *		Stands in for cmocka where there is no build of it for the target CPU.
 *
 * The first failure ends the program; run the test natively to see the values.
 */
#ifndef TEST_CROSS_CMOCKA_H
#define TEST_CROSS_CMOCKA_H

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CMUnitTest
{
	const char *name;
	void (*run)(void **state);
};

#define cmocka_unit_test(function) ((struct CMUnitTest){#function, function})
#define print_message(...) printf(__VA_ARGS__)
#define fail_msg(...)                                                                              \
	(printf("%s:%d: in %s: ", __FILE__, __LINE__, __func__), printf(__VA_ARGS__), puts(""), exit(1))

#define assert_true(condition) ((condition) ? (void) 0 : fail_msg("not true: %s", #condition))
#define assert_false(condition) assert_true(!(condition))
#define assert_null(pointer) assert_true((pointer) == NULL)
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#define assert_ptr_equal(a, b) assert_true((const void *) (a) == (const void *) (b))
#define assert_int_equal(a, b) assert_true((uintmax_t) (a) == (uintmax_t) (b))
#define assert_int_not_equal(a, b) assert_true((uintmax_t) (a) != (uintmax_t) (b))
#define assert_in_range(value, low, high) assert_true(cross_in_range(value, low, high))
#define assert_float_equal(a, b, epsilon) assert_true(fabsf((float) (a) - (float) (b)) <= (epsilon))
#define assert_memory_equal(a, b, size) assert_true(memcmp(a, b, size) == 0)
#define assert_memory_not_equal(a, b, size) assert_true(memcmp(a, b, size) != 0)
#define assert_string_equal(a, b) assert_true(strcmp(a, b) == 0)

#define cmocka_run_group_tests(tests, setup, teardown)                                             \
	cross_run_tests(tests, sizeof(tests) / sizeof((tests)[0]), setup, teardown)

static inline int
cross_in_range(uintmax_t value, uintmax_t low, uintmax_t high)
{
	return low <= value && value <= high;
}

static inline int
cross_run_tests(const struct CMUnitTest *tests, size_t count, int (*setup)(void **state),
				int (*teardown)(void **state))
{
	void *group_state = NULL;

	assert_true(setup == NULL || setup(&group_state) == 0);
	for (size_t i = 0; i < count; i++)
	{
		void *state = group_state;

		tests[i].run(&state);
	}
	assert_true(teardown == NULL || teardown(&group_state) == 0);
	printf("%zu test(s) passed.\n", count);
	return 0;
}

#endif
