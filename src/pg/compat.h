/*
 * compat.h
 *		The differences between PostgreSQL 14 to 18.
 */
#ifndef HLL_COMPAT_H
#define HLL_COMPAT_H

#include "fmgr.h"

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#if PG_VERSION_NUM < 150000
#define MarkGUCPrefixReserved(prefix) EmitWarningsOnPlaceholders(prefix)
#endif

/* Before 16, every input error is a hard one. */
#if PG_VERSION_NUM < 160000
#define errsave(escontext, ...) ereport(ERROR, __VA_ARGS__)
#define DirectInputFunctionCallSafe(function, string, ioparam, typmod, escontext, result)          \
	(*(result) = DirectFunctionCall1(function, CStringGetDatum(string)), true)
#endif

#endif
