/*
 * support.h
 *		The host of the core in unit tests and fuzz targets.
 */
#ifndef TEST_SUPPORT_H
#define TEST_SUPPORT_H

/* cmocka.h needs these first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* What the core has asked of its host since the last host_reset_usage(). */
typedef struct HostUsage
{
	size_t allocations;
	int64_t live_bytes; /* negative after freeing what is older than the reset */
	int64_t peak_bytes;
	size_t polls;
} HostUsage;

extern HostUsage host_usage;

extern void host_reset_usage(void);

/* Frees all that hlc_host_alloc() gave out, as resetting a memory context would. */
extern void host_free_all(void);

/* The next of a sequence of well-mixed words. Any seed will do as the first state. */
extern uint64_t next_random(uint64_t *state);

#endif
