/*
 * overlap.c
 *		How many values some sketches share: exactly if they hold hashes, else by joint likelihood.
 *
 * The likelihood of two sketches of registers is from section 5 of Otmar Ertl, "New cardinality
 * estimation algorithms for HyperLogLog sketches" (arXiv:1702.01284). Bitmaps, lists of hashes and
 * more than two sketches are our extension of it.
 */
#include "core/hll/overlap/overlap.h"

#include <math.h>

#include "core/hll/estimate/cardinality.h"
#include "core/hll/estimate/likelihood.h"
#include "core/hll/overlap/venn.h"

/* The sketches of one estimate, smallest first, so that the arguments' order changes no bit. */
typedef struct Operands
{
	int count;
	const HlcView *views[HLC_MAX_OVERLAP];
	HlcSketch *sketches[HLC_MAX_OVERLAP];
	double sizes[HLC_MAX_OVERLAP];
} Operands;

static HlcOverlap
certain_overlap(double shared, double size_a, double size_b)
{
	return (HlcOverlap){
		.shared = shared, .only = {size_a - shared, size_b - shared}, .interval = {shared, shared}};
}

/* Ascends in the order of a stored list: signed hashes, or tokens by column and then by depth. */
static inline uint64_t
stored_order(uint64_t hash, bool is_token)
{
	if (is_token)
		return hash << (64 - HLC_TOKEN_LOG2M) | (hash - (1U << HLC_TOKEN_LOG2M)) >> HLC_TOKEN_LOG2M;
	return hash ^ UINT64_C(1) << 63;
}

/* Keeps the hashes that are also among `others`, and returns how many. */
static size_t
keep_common(uint64_t *hashes, size_t count, const uint64_t *others, size_t other_count,
			bool are_tokens)
{
	size_t kept = 0;

	for (size_t i = 0, j = 0; i < count && j < other_count;)
	{
		uint64_t own = stored_order(hashes[i], are_tokens);
		uint64_t other = stored_order(others[j], are_tokens);

		hashes[kept] = hashes[i];
		kept += own == other;
		i += own <= other;
		j += own >= other;
	}
	return kept;
}

/* Intersects the EXPLICIT views. `hashes` has room for them all. */
static HlcStatus
intersect_hashes(const HlcView *views, int view_count, uint64_t *hashes, size_t *count)
{
	bool first = true;

	*count = 0;
	for (const HlcView *view = views; view < views + view_count; view++)
	{
		if (view->representation != HLC_EXPLICIT)
			continue;
		HLC_TRY(hlc_view_read_hashes(view, hashes + *count));
		*count = first ? view->count
					   : keep_common(hashes, *count, hashes + *count, view->count,
									 hlc_keeps_tokens(view->params));
		first = false;
	}
	return HLC_OK;
}

/* Any fixed order will do, to settle a tie between equal sizes. */
static int
compare_views(const HlcView *a, const HlcView *b)
{
	if (a->representation != b->representation)
		return a->representation < b->representation ? -1 : 1;
	if (a->body_size != b->body_size)
		return a->body_size < b->body_size ? -1 : 1;

	int order = memcmp(&a->params, &b->params, sizeof(HlcParams));

	return order != 0 || a->body_size == 0 ? order : memcmp(a->body, b->body, a->body_size);
}

static bool
goes_after(const Operands *operands, int at, const HlcView *view, double size)
{
	return operands->sizes[at] == size ? compare_views(operands->views[at], view) > 0
									   : operands->sizes[at] > size;
}

static void
add_operand(Operands *operands, const HlcView *view, HlcSketch *sketch)
{
	double size = hlc_sketch_estimate(sketch, HLC_ESTIMATOR_DEFAULT);
	int at = operands->count++;

	for (; at > 0 && goes_after(operands, at - 1, view, size); at--)
	{
		operands->views[at] = operands->views[at - 1];
		operands->sketches[at] = operands->sketches[at - 1];
		operands->sizes[at] = operands->sizes[at - 1];
	}
	operands->views[at] = view;
	operands->sketches[at] = sketch;
	operands->sizes[at] = size;
}

/* A list of hashes can be tallied at any precision, so only the other sketches decide it. */
static HlcParams
fold_to_coarsest(const Operands *operands)
{
	HlcParams params = operands->sketches[0]->params;

	params.log2m = params.regwidth = UINT8_MAX;
	for (int i = 0; i < operands->count; i++)
		if (operands->sketches[i]->form != HLC_FORM_HASHES)
		{
			params.log2m = HLC_MIN(params.log2m, operands->sketches[i]->params.log2m);
			params.regwidth = HLC_MIN(params.regwidth, operands->sketches[i]->params.regwidth);
		}

	/* Folding to a coarser precision cannot fail. */
	for (int i = 0; i < operands->count; i++)
		if (operands->sketches[i]->form != HLC_FORM_HASHES)
			(void) hlc_sketch_convert(operands->sketches[i], params);
	return params;
}

/* The load of a group's union, from the cells that all of its sketches know. */
static double
union_load(const HlcVennModel *model, HlcGroup group, double guess)
{
	const HlcTally *tally = model->tally;
	HlcLevelCounts set = {0};
	double clear_weight = 0;

	for (HlcGroup clear = group; clear <= tally->all; clear = (clear + 1) | group)
		clear_weight += tally->clear_weight[clear];
	for (const HlcVennTerm *term = model->terms; term < model->terms + model->term_count; term++)
	{
		const HlcLevelCounts *cells = hlc_tally_cells(tally, term->clear, term->set);

		if ((term->set & group) != 0 && (group & ~term->clear & ~term->set) == 0)
			for (int level = tally->lowest; level <= tally->highest; level++)
				set.at[level] += cells->at[level];
	}
	return hlc_likeliest_load(&set, hlc_top_level(tally->params), clear_weight, guess);
}

/* Starts the optimiser from inclusion and exclusion, with every needed region raised above zero. */
static void
fit_regions(HlcVennFit *fit, const Operands *operands)
{
	HlcGroup all = fit->model.tally->all;
	double columns = hlc_column_count(fit->model.tally->params);
	double unions[HLC_MAX_GROUPS] = {0};

	for (HlcGroup group = 1; group <= all; group++)
	{
		int largest = hlc_bit_length(group) - 1;
		double own = operands->sizes[largest] / columns;
		double disjoint = own + unions[group & ~(1U << largest)];
		double likeliest = union_load(&fit->model, group, (own + disjoint) / 2);

		unions[group] = isinf(likeliest) ? disjoint : likeliest;
	}

	/*
	 * The whole union, less the union of the sketches outside a group, is the sum of the regions
	 * inside that group. The second loop takes those sums apart.
	 */
	for (HlcGroup group = 0; group <= all; group++)
		fit->load[group] = unions[all] - unions[all & ~group];
	for (HlcGroup bit = 1; bit <= all; bit *= 2)
		for (HlcGroup region = bit; region <= all; region = (region + 1) | bit)
			fit->load[region] -= fit->load[region & ~bit];

	fit->noise = operands->sizes[0] / columns / sqrt(columns);
	for (HlcGroup region = 1; region <= all; region++)
		fit->load[region] =
			fit->model.needed >> region & 1 ? HLC_MAX(fit->load[region], fit->noise) : 0;
	fit->log_likelihood = hlc_venn_maximise(&fit->model, fit->model.needed, fit->load);
}

/* The values of one of two operands that are not among the `shared` ones. */
static double
unshared_count(const HlcVennFit *fit, const Operands *operands, int i, double shared)
{
	double fitted = fit->load[1 << i] * hlc_column_count(fit->model.tally->params);
	bool exact = operands->sketches[i]->form == HLC_FORM_HASHES;

	/*
	 * An exact size less `shared` is the better figure, unless the fit puts this set inside the
	 * other. Then nothing is unshared, even if `shared` was capped at the other's lower estimate.
	 */
	if (shared == 0 || (exact && fitted > 0))
		return operands->sizes[i] - shared;
	return HLC_MIN(fitted, operands->sizes[i]);
}

/* About the least overlap of the smallest and the largest set that can be told from none. */
static double
noise_floor(const Operands *operands, double columns)
{
	return sqrt(operands->sizes[0] * operands->sizes[operands->count - 1] / columns);
}

/* The figures of a fit, made to agree with what each sketch says of itself. */
static HlcOverlap
read_fit(const HlcVennFit *fit, const Operands *operands, double confidence)
{
	HlcGroup all = fit->model.tally->all;
	double columns = hlc_column_count(fit->model.tally->params);
	double scaled = INFINITY;
	double most = INFINITY;

	for (int i = 0; i < operands->count; i++)
	{
		HlcGroup own = 1U << i;
		bool exact = operands->sketches[i]->form == HLC_FORM_HASHES;
		double unshared = 0;

		for (HlcGroup region = own; region < all; region = (region + 1) | own)
			unshared += fit->load[region];
		if (exact)
			most = operands->sizes[i] - hlc_venn_refuted(&fit->model, own);

		/*
		 * A sketch's own size is better than the fit's if it is exact, or if its set lies inside
		 * all the others. The fit then gives only the part of that size that is shared.
		 */
		if ((exact || unshared == 0) && fit->load[all] > 0)
			scaled = HLC_MIN(scaled,
							 operands->sizes[i] * (fit->load[all] / (fit->load[all] + unshared)));
	}

	double shared = isinf(scaled) ? fit->load[all] * columns : scaled;
	HlcOverlap overlap = {.shared = HLC_MIN(HLC_MIN(shared, most), operands->sizes[0])};

	/* If the other sketches rule out every hash of an exact one, 0 is certain at any size. */
	overlap.is_guess = most > 0 && noise_floor(operands, columns) > operands->sizes[0];
	for (int i = 0; i < 2; i++)
		overlap.only[i] = unshared_count(fit, operands, i, overlap.shared);

	if (confidence != HLC_NO_INTERVAL)
	{
		HlcInterval interval =
			hlc_venn_interval(fit, operands->views[0], operands->sizes[0], confidence);

		overlap.interval = (HlcInterval){fmin(fmax(interval.lower, 0), overlap.shared),
										 fmax(fmin(interval.upper, most), overlap.shared)};
	}
	return overlap;
}

static HlcOverlap
estimate_overlap(const Operands *operands, double confidence)
{
	HlcOverlap overlap = {
		.shared = INFINITY, .only = {INFINITY, INFINITY}, .interval = {INFINITY, INFINITY}};
	bool saturated = false;
	HlcTally tally;
	HlcVennFit fit;

	hlc_tally_build(&tally, operands->sketches, operands->count, fold_to_coarsest(operands));
	hlc_venn_model_build(&fit.model, &tally);
	for (int i = 0; i < operands->count; i++)
		saturated |= fit.model.excluded[1 << i] == 0 || isinf(operands->sizes[i]);
	if (!saturated)
	{
		fit_regions(&fit, operands);
		overlap = read_fit(&fit, operands, confidence);
	}
	hlc_venn_model_free(&fit.model);
	hlc_tally_free(&tally);
	return overlap;
}

/* The EXPLICIT views become one operand, of the hashes that they have in common. */
static HlcStatus
overlap_of_cells(const HlcView *views, int count, const uint64_t *common, size_t common_count,
				 double confidence, HlcOverlap *overlap)
{
	HlcSketch sketches[HLC_MAX_OVERLAP];
	Operands operands = {0};
	HlcStatus status = HLC_OK;

	for (int i = 0; i < count && status == HLC_OK; i++)
	{
		sketches[i] = hlc_sketch_empty(views[i].params, HLC_SCRATCH);
		if (views[i].representation != HLC_EXPLICIT)
			status = hlc_sketch_absorb(&sketches[i], &views[i], HLC_JOIN_SAME_PRECISION);
		else if (common != NULL)
		{
			sketches[i].form = HLC_FORM_HASHES;
			hlc_set_add_many(&sketches[i].set, common, common_count, 0, HLC_SCRATCH);
			common = NULL;
		}
		else
			continue;
		add_operand(&operands, &views[i], &sketches[i]);
	}

	if (status == HLC_OK)
	{
		*overlap = operands.sizes[0] == 0 ? certain_overlap(0, 0, operands.sizes[1])
										  : estimate_overlap(&operands, confidence);
		if (operands.sketches[0] != &sketches[0])
		{
			double of_smaller = overlap->only[0];

			overlap->only[0] = overlap->only[1];
			overlap->only[1] = of_smaller;
		}
	}
	for (int i = 0; i < operands.count; i++)
		hlc_sketch_free(operands.sketches[i]);
	return status;
}

/*
 * Two shared values may have had one token. So may two unshared values of two lists of tokens: the
 * fit allows for that where a sketch has cells. Each side takes half of the risk.
 */
static void
allow_for_tokens(HlcOverlap *overlap, bool all_exact, double confidence)
{
	HlcInterval *interval = &overlap->interval;
	double unshared_pairs = all_exact ? overlap->only[0] * overlap->only[1] : 0;
	double shared_pairs = interval->upper * fmax(interval->upper - 1, 0) / 2;

	confidence = (1 + confidence) / 2;
	interval->lower = fmax(interval->lower - hlc_token_collisions(unshared_pairs, confidence), 0);
	interval->upper += hlc_token_collisions(shared_pairs, confidence);
}

HlcStatus
hlc_overlap(const HlcView *views, int count, double confidence, HlcOverlap *overlap)
{
	size_t listed = 0;
	int exact_views = 0;
	bool has_tokens = false;

	for (int i = 0; i < count; i++)
		if (views[i].representation == HLC_EXPLICIT)
		{
			listed += views[i].count;
			exact_views++;
			has_tokens = hlc_keeps_tokens(views[i].params);
		}

	uint64_t *common = hlc_host_alloc(HLC_SCRATCH, listed * sizeof(uint64_t));
	size_t common_count;
	HlcStatus status = intersect_hashes(views, count, common, &common_count);

	if (status == HLC_OK && exact_views == count)
		*overlap = certain_overlap((double) common_count, views[0].count, views[1].count);
	else if (status == HLC_OK)
		status = overlap_of_cells(views, count, common, common_count, confidence, overlap);
	if (status == HLC_OK && has_tokens && confidence != HLC_NO_INTERVAL)
		allow_for_tokens(overlap, exact_views == count, confidence);
	hlc_host_free(common);
	return status;
}
