/*
 * count.h
 *		What the functions that return counts share.
 */
#ifndef HLL_COUNT_H
#define HLL_COUNT_H

/* Rounds an estimate, or raises an error if it is infinite or beyond bigint. */
extern int64 count_of_estimate(double estimate);

#endif
