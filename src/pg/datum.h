/*
 * datum.h
 *		Between hll datums and the core's views and sketches. Each raises the core's refusals.
 */
#ifndef HLL_DATUM_H
#define HLL_DATUM_H

#include "fmgr.h"

#include "core/sketch.h"

/* The view lasts as long as the datum and the current memory context. */
extern HlcView view_of_datum(Datum datum);

/* A sketch in the current memory context. */
extern HlcSketch sketch_of_view(const HlcView *view);

extern void absorb_view(HlcSketch *sketch, const HlcView *view, HlcJoin join);
extern void absorb_datum(HlcSketch *sketch, Datum datum, HlcJoin join);
extern void merge_sketch(HlcSketch *sketch, const HlcSketch *other, HlcJoin join);

/* An hll or a bytea, without a copy. */
extern Datum datum_of_buffer(HlcBuffer buffer);

/* Writes a sketch that is not absent, under the hll.max_sparse setting. */
extern Datum datum_of_sketch(const HlcSketch *sketch);

#endif
