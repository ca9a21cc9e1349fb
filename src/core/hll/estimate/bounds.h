/*
 * bounds.h
 *		Confidence intervals around the default estimate.
 */
#ifndef HLC_BOUNDS_H
#define HLC_BOUNDS_H

#include "core/hll/format.h"

typedef struct HlcInterval
{
	double lower;
	double upper;
} HlcInterval;

/* The z within which a standard normal value lies with this probability, between 0 and 1. */
extern double hlc_normal_quantile(double confidence);

/*
 * How far a Poisson count can exceed its mean, with this probability. 0 if the mean is large enough
 * for the normal curve to tell.
 */
extern double hlc_collision_margin(double mean, double confidence);

/*
 * Of so many pairs of values, at most how many share a token, with this probability. It holds only
 * for as few pairs as one or two lists of tokens can make.
 */
extern double hlc_token_collisions(double pairs, double confidence);

/* Around the count of an EXPLICIT sketch. Only a bitmap's can be too low. */
extern HlcInterval hlc_explicit_bounds(HlcParams params, double count, double confidence);

/* Whole numbers around the finite default estimate of a sketch that no longer holds hashes. */
extern HlcInterval hlc_bounds(HlcParams params, double estimate, double confidence);

#endif
