/*
 * bounds.c
 *		Confidence intervals from the Fisher information at the estimate.
 *
 * The error of a small set is well under the large-set figure, and grows again near saturation.
 */
#include "core/hll/estimate/bounds.h"

#include <float.h>
#include <math.h>

#include "core/hll/estimate/likelihood.h"
#include "core/hll/stored/tokens.h"

/*
 * Below this mean number of collisions, a normal curve understates the upper tail of their count.
 */
#define FEW_COLLISIONS 1.75

/* Newton's method on erfc(), which is convex here, so the steps never overshoot. */
double
hlc_normal_quantile(double confidence)
{
	double x = 0;
	double step;

	do
	{
		step = (erfc(x) - (1 - confidence)) / (M_2_SQRTPI * exp(-x * x));
		x += step;
	} while (step > 1e-6);
	return M_SQRT2 * x;
}

/* The Fisher information of one column about the logarithm of the load. */
static double
information(HlcParams params, double load)
{
	int top_level = hlc_top_level(params);
	double y = load * hlc_level_share(top_level, top_level);
	double expm1_y = hlc_expm1(y);
	double total = y * y / expm1_y;

	for (int level = top_level - 1; level > 0; level--)
	{
		double cell = y * y / expm1_y;

		/* A register shows a cell only if those above it are clear: a chance of e^-y. */
		total += hlc_keeps_every_cell(params) ? cell : cell / (expm1_y + 1);
		y *= 2;
		expm1_y = hlc_expm1_doubled(expm1_y);
	}
	return total;
}

double
hlc_collision_margin(double mean, double confidence)
{
	if (!(mean < FEW_COLLISIONS))
		return 0;

	double chance = 1 + hlc_expm1(-mean);
	double total = chance;
	int count = 0;

	while (total < confidence && chance > DBL_EPSILON)
	{
		chance *= mean / ++count;
		total += chance;
	}
	return count - mean;
}

/* Two tokens' depths agree with the chance 1/4 + 1/16 + ... = 1/3. */
double
hlc_token_collisions(double pairs, double confidence)
{
	double mean = pairs / (3.0 * (1 << HLC_TOKEN_LOG2M));

	return rint(mean + hlc_collision_margin(mean, confidence));
}

HlcInterval
hlc_explicit_bounds(HlcParams params, double count, double confidence)
{
	double pairs = hlc_keeps_tokens(params) ? count * (count - 1) / 2 : 0;

	return (HlcInterval){count, count + hlc_token_collisions(pairs, confidence)};
}

HlcInterval
hlc_bounds(HlcParams params, double estimate, double confidence)
{
	if (estimate == 0)
		return (HlcInterval){0, 0};

	/*
	 * The information assumes a Poisson number of values. Our set's size is fixed, so that part of
	 * the relative variance, 1/n, comes off.
	 */
	double columns = hlc_column_count(params);
	double relative_variance =
		fmax(1 / (columns * information(params, estimate / columns)) - 1 / estimate, 0);
	double factor = 1 + hlc_expm1(hlc_normal_quantile(confidence) * sqrt(relative_variance));
	HlcInterval bounds = {estimate / factor, estimate * factor};

	/*
	 * On a small set, the error is the number of values that collided with another. That is a
	 * Poisson count, so its mean equals the variance.
	 */
	double hidden = relative_variance * estimate * estimate;
	double margin = hlc_collision_margin(hidden, confidence);

	bounds.upper = fmax(bounds.upper, rint(estimate + margin));
	return (HlcInterval){fmin(ceil(bounds.lower), rint(estimate)),
						 fmax(floor(bounds.upper), rint(estimate))};
}
