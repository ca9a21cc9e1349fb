/*
 * tokens.h
 *		The stored body of a small bitmap: its cells at log2m 26. Every reader is safe on any bytes.
 *
 * Keeping a small set at a higher precision follows the sparse form of Heule, Nunkesser and Hall,
 * "HyperLogLog in practice" (2013).
 */
#ifndef HLC_TOKENS_H
#define HLC_TOKENS_H

#include "core/base/host.h"
#include "core/hll/stored/header.h"

#define HLC_TOKEN_LOG2M 26

/* The hash that stands for a token: the low 26 bits, and the lowest set bit above them. */
static inline uint64_t
hlc_token_of_hash(uint64_t hash)
{
	uint64_t column = hash & ((UINT64_C(1) << HLC_TOKEN_LOG2M) - 1);
	uint64_t rest = hash - column;

	return column | (rest & -rest);
}

/* Sets view->count in constant time. Checks that it is at least 1, and that the body has room. */
extern HlcStatus hlc_tokens_open(HlcView *view);

/* Reads view->count tokens. Accepts exactly what hlc_tokens_write() can write. */
extern HlcStatus hlc_tokens_read(const HlcView *view, uint64_t *tokens);

/*
 * The body for 1 to 16,383 tokens in any order, which may repeat, after `header_size` bytes that
 * the caller fills. Overwrites `tokens`.
 */
extern HlcBuffer hlc_tokens_write(uint64_t *tokens, size_t count, size_t header_size);

/* The same for the union of two views, which have at most 16,383 tokens between them. */
extern HlcStatus hlc_tokens_unite(const HlcView *a, const HlcView *b, HlcBuffer *united);

#endif
