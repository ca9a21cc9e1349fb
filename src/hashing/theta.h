/*
 * theta.h
 *		Hashes SQL values for Theta sketches.
 */
#ifndef HLL_HASHING_THETA_H
#define HLL_HASHING_THETA_H

#include "hashing/imported.h"

/*
 * Chooses the functions of a hasher that has its type. Returns false for char(n), whose padding
 * only some systems hash. Raises an error for a type that hll_hash refuses, and for a string under
 * a nondeterministic collation.
 */
extern bool theta_hasher_init(ForeignHasher *hasher, Oid collation, MemoryContext context);

#endif
