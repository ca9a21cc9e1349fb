/*
 * errors.h
 *		Turns the core's refusals into errors.
 */
#ifndef HLL_ERRORS_H
#define HLL_ERRORS_H

#include "core/format.h"

/* A sentence for errdetail() on what is wrong with some bytes. */
extern const char *status_detail(HlcStatus status);

/* Stored bytes are no sketch. Returns only if `escontext` takes soft errors. */
extern void report_invalid_sketch(HlcStatus status, struct Node *escontext);

static inline void
check_sketch(HlcStatus status)
{
	if (unlikely(status != HLC_OK))
		report_invalid_sketch(status, NULL);
}

/* As check_sketch(), for a union or a conversion, whose error names both sets of parameters. */
extern void report_mismatch(HlcStatus status, HlcParams a, HlcParams b, struct Node *escontext);

/* Refuses a log2m that the format cannot store. */
extern void check_log2m(HlcFormatId format, int32 log2m);

#endif
