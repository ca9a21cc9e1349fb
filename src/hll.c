/*
 * hll.c
 *		Loads the extension.
 */
#include "postgres.h"

#include "utils/guc.h"

#include "pg/compat.h"
#include "pg/settings.h"

PG_MODULE_MAGIC;

PGDLLEXPORT void _PG_init(void);

void
_PG_init(void)
{
	settings_init();
	MarkGUCPrefixReserved("hll");
}
