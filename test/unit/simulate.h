/*
 * simulate.h
 *		Sketches of random sets, drawn in a time that does not grow with the set.
 */
#ifndef TEST_SIMULATE_H
#define TEST_SIMULATE_H

#include "core/estimate/overlap.h"

/* What hll_add_agg() or hll_agg() builds by default at this log2m. */
extern HlcParams usual_params(HlcFormatId format, int log2m);

/* A classic sketch of regwidth 5 or less, or a bitmap, of `size` new values. */
extern HlcSketch draw_sketch(HlcParams params, double size, uint64_t *seed);

/* `count` sketches whose Venn regions have these sizes, indexed as HlcGroup. */
extern void draw_venn(HlcSketch *sketches, int count, HlcParams params, const double *sizes,
					  uint64_t *seed);

/* Relative errors over some trials, and how often an interval held the truth. */
typedef struct Errors
{
	int trials;
	int covered;
	double sum;
	double sum_of_squares;
} Errors;

extern void record_error(Errors *errors, double estimate, double truth);
extern double bias_of(Errors errors);
extern double rmse_of(Errors errors);
extern double coverage_of(Errors errors);

/* The default estimate and its 95% bounds, for sizes spread evenly from `size` to `last_size`. */
extern Errors simulate_counts(HlcParams params, double size, double last_size, int trials,
							  uint64_t *seed);

/* The intersection of `count` sketches. Its error is relative to the true size, or to 1 for 0. */
extern Errors simulate_overlaps(HlcParams params, int count, const double *sizes, double confidence,
								int trials, uint64_t *seed);

#endif
